# The package `noncegrid`. A build leaves it in BUILD/python; under scikit-build-core it goes into the wheel.
set(Python_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module GLOBAL)
find_package(pybind11 2.10 CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/noncegrid)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(noncegrid_python MODULE WITH_SOABI ${sources})
noncegrid_configure(noncegrid_python)
target_link_libraries(noncegrid_python PRIVATE noncegrid_api noncegrid_job_file pybind11::headers)
# Only its entry point is exported, so that it can't clash with another module's copy of a library.
target_link_options(noncegrid_python PRIVATE $<$<NOT:$<PLATFORM_ID:Darwin>>:LINKER:--exclude-libs,ALL>)
set_target_properties(noncegrid_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
noncegrid_optimise(noncegrid_python lightly)

if(SKBUILD)
    install(TARGETS noncegrid_python DESTINATION noncegrid)
    install(TARGETS noncegrid_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
    file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/noncegrid noncegrid/*.py* noncegrid/py.typed)
    foreach(file ${files})
        add_custom_command(OUTPUT ${package}/${file} DEPENDS noncegrid/${file}
            COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/noncegrid/${file} ${package}/${file})
    endforeach()
    list(TRANSFORM files PREPEND ${package}/)
    add_custom_target(noncegrid_python_files DEPENDS ${files})
    add_dependencies(noncegrid_python noncegrid_python_files)
endif()
