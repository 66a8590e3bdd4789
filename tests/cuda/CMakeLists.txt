noncegrid_tests(cuda noncegrid_kernel_checks)
target_compile_definitions(cuda_tests PRIVATE
    NONCEGRID_COMPILER="${CMAKE_CXX_COMPILER}" NONCEGRID_HOST_CUDA="${CMAKE_CURRENT_SOURCE_DIR}/host_cuda.hpp")
