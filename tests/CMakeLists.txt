find_package(GTest REQUIRED)
include(GoogleTest)

# Makes the test program NAME_tests from the .cpp files of the current folder. Libraries follow the name.
function(noncegrid_tests name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(${name}_tests ${sources})
    noncegrid_configure(${name}_tests)
    # Optimising test bodies would cost more time than it saves.
    target_compile_options(${name}_tests PRIVATE -O0)
    target_link_libraries(${name}_tests PRIVATE
        noncegrid_test_support GTest::gmock GTest::gtest_main ${ARGN})
    target_compile_definitions(${name}_tests PRIVATE NONCEGRID_BINARY="${PROJECT_BINARY_DIR}/noncegrid"
        NONCEGRID_SOURCE="${PROJECT_SOURCE_DIR}" NONCEGRID_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
    set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES LABELS ${name} TIMEOUT 300)
endfunction()

# Runs a Python unittest file against the executable.
function(noncegrid_command_tests name file)
    add_test(NAME ${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name} PROPERTIES LABELS cli TIMEOUT 600 ENVIRONMENT NONCEGRID=$<TARGET_FILE:noncegrid_cli>)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
