# The one library that other projects see. It is shared and holds all the others, so they need none of our
# dependencies' headers or CMake packages.
add_library(noncegrid_shared SHARED noncegrid.cpp)
add_library(noncegrid::noncegrid ALIAS noncegrid_shared)
noncegrid_configure(noncegrid_shared)
noncegrid_compile(noncegrid_shared lightly)
target_sources(noncegrid_shared PUBLIC FILE_SET HEADERS
    BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${PROJECT_SOURCE_DIR}/include/noncegrid/noncegrid.hpp)
target_compile_features(noncegrid_shared PUBLIC cxx_std_20)
target_link_libraries(noncegrid_shared PRIVATE noncegrid_api)
# Its threads outlive a call, so dlclose must not unmap their code. Apple's linker has neither option.
if(NOT APPLE)
    target_link_options(noncegrid_shared PRIVATE
        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
endif()
set_target_properties(noncegrid_shared PROPERTIES
    OUTPUT_NAME noncegrid EXPORT_NAME noncegrid VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
