noncegrid_library(cpu noncegrid_grid)
target_sources(noncegrid_cpu PRIVATE sha/kept_states.cpp sha/sweep.cpp)

# Each kernel is compiled alone, for its own instruction set. Whatever the build type, they are optimised (see
# kernels/lane_kernel.hpp) and have no sanitizers or debug information, which would take minutes to compile.
function(noncegrid_kernel file)
    target_sources(noncegrid_cpu PRIVATE ${file})
    set_source_files_properties(${file} PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "-O2;-g0;-fno-sanitize=all;${ARGN}")
endfunction()

# The rounds order their sums for a short critical path, and GCC's own order is 3% slower.
set(keep_sums $<$<CXX_COMPILER_ID:GNU>:-fno-tree-reassoc>)
noncegrid_kernel(kernels/portable.cpp ${keep_sums})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    noncegrid_kernel(kernels/avx2.cpp -mavx2 ${keep_sums})
    # GCC 13 merges the operator[] of arrays of different sizes, and then warns of the smaller one's bounds.
    noncegrid_kernel(kernels/avx512.cpp -mavx512f ${keep_sums} $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
    noncegrid_kernel(sha/extensions/extensions_sha1.cpp -msha -msse4.1 -mno-avx)
    # GCC's reordering of the woven rounds costs 2%.
    noncegrid_kernel(sha/extensions/extensions_sha256.cpp -msha -msse4.1 -mno-avx
        $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns2>)
    noncegrid_kernel(woven/woven_sha256.cpp -mavx512f $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)

    file(GLOB writer_sources CONFIGURE_DEPENDS woven/writer/*.cpp)
    add_executable(noncegrid_woven_writer ${writer_sources})
    noncegrid_configure(noncegrid_woven_writer)
    noncegrid_compile(noncegrid_woven_writer lightly)
    target_link_libraries(noncegrid_woven_writer PRIVATE fmt::fmt)
    set(routines ${CMAKE_CURRENT_BINARY_DIR}/woven_routines.cpp)
    add_custom_command(OUTPUT ${routines}
        COMMAND noncegrid_woven_writer > ${routines} DEPENDS noncegrid_woven_writer VERBATIM)
    noncegrid_kernel(${routines} -fno-lto -Wno-overlength-strings)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    # Every processor of Apple's has them.
    if(NOT APPLE)
        set(sha_instructions -march=armv8-a+crypto)
    endif()
    # GCC's first pass of scheduling loads so far ahead that it runs out of registers.
    foreach(hash sha1 sha256)
        noncegrid_kernel(sha/extensions/extensions_${hash}.cpp ${sha_instructions}
            $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
    endforeach()
endif()
