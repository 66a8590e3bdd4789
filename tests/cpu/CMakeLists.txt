noncegrid_tests(cpu noncegrid_cpu)
add_test(NAME Kernels.ShareNoCodeWithOtherFiles COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    -DLIBRARY=$<TARGET_FILE:noncegrid_cpu> -P ${CMAKE_CURRENT_SOURCE_DIR}/kernel_symbols.cmake)
