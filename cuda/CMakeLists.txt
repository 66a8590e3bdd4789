# No CUDA Toolkit is needed to build: the driver and NVRTC are loaded when a GPU is first wanted.
noncegrid_library(cuda noncegrid_grid ${CMAKE_DL_LIBS})
target_sources(noncegrid_cuda PRIVATE toolkit/driver.cpp toolkit/nvrtc.cpp toolkit/nvrtc_library.cpp)
target_compile_definitions(noncegrid_cuda PRIVATE NONCEGRID_WITH_CUDA=$<IF:$<BOOL:${NONCEGRID_CUDA}>,true,false>)

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*)
foreach(source ${kernel_sources} ${PROJECT_SOURCE_DIR}/src/grid/grid_math.hpp)
    noncegrid_embed(noncegrid_cuda ${source})
endforeach()
target_compile_options(noncegrid_cuda PRIVATE -Wno-overlength-strings)

# Unoptimised, as in a sanitizer build, the emulator is too slow to test.
set_source_files_properties(emulator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
