# Only the Toolkit's headers are needed to build: the driver and NVRTC are loaded when a GPU is first wanted.
if(NONCEGRID_CUDA)
    find_path(NONCEGRID_CUDA_HEADERS nvrtc.h HINTS ENV CUDA_PATH ENV CUDA_HOME ${CUDAToolkit_ROOT}
        PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include)
endif()

noncegrid_library(cuda noncegrid_grid ${CMAKE_DL_LIBS})
if(NONCEGRID_CUDA AND NONCEGRID_CUDA_HEADERS AND EXISTS ${NONCEGRID_CUDA_HEADERS}/cuda.h)
    target_sources(noncegrid_cuda PRIVATE toolkit/driver.cpp toolkit/nvrtc.cpp)
    target_include_directories(noncegrid_cuda SYSTEM PRIVATE ${NONCEGRID_CUDA_HEADERS})
else()
    message(STATUS "No CUDA Toolkit: this build of noncegrid is CPU-only")
    target_sources(noncegrid_cuda PRIVATE toolkit/absent.cpp)
endif()

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*)
foreach(source ${kernel_sources} ${PROJECT_SOURCE_DIR}/src/grid/grid_math.hpp)
    noncegrid_embed(noncegrid_cuda ${source})
endforeach()
target_compile_options(noncegrid_cuda PRIVATE -Wno-overlength-strings)

# Unoptimised, as in a sanitizer build, the emulator is too slow to test.
set_source_files_properties(emulator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
