noncegrid_library(cpu noncegrid_grid)

# Each kernel is compiled alone, for its own instruction set. Whatever the build type, they are optimised (see
# kernels/kernel.hpp) and have no sanitizers or debug information, which would take minutes to compile.
function(noncegrid_kernel name)
    target_sources(noncegrid_cpu PRIVATE kernels/${name}.cpp)
    set_source_files_properties(kernels/${name}.cpp PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O2;-g0;-fno-sanitize=all;${ARGN}")
endfunction()

noncegrid_kernel(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    noncegrid_kernel(avx2 -mavx2)
    # GCC 13 merges the operator[] of arrays of different sizes, and then warns of the smaller one's bounds.
    noncegrid_kernel(avx512 -mavx512f $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
    noncegrid_kernel(sha_ni_sha1 -msha -msse4.1 -mno-avx)
    # GCC's reordering of the woven rounds costs 2%.
    noncegrid_kernel(sha_ni_sha256 -msha -msse4.1 -mno-avx $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns2>)
endif()
