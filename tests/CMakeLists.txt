find_package(GTest REQUIRED)
include(GoogleTest)

# Makes the test program NAME_tests from the .cpp files of the folder NAME.
function(noncegrid_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "")
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
    add_executable(${name}_tests ${sources})
    noncegrid_configure(${name}_tests)
    # Optimising test bodies would cost more time than it saves.
    target_compile_options(${name}_tests PRIVATE -O0)
    target_link_libraries(${name}_tests PRIVATE
        noncegrid_test_support GTest::gmock GTest::gtest_main ${arg_UNPARSED_ARGUMENTS})
    if(NOT arg_LABEL)
        set(arg_LABEL ${name})
    endif()
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES LABELS ${arg_LABEL} TIMEOUT 300)
endfunction()

# Runs a Python unittest file against the executable.
function(noncegrid_command_tests name file)
    add_test(NAME ${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name} PROPERTIES LABELS cli TIMEOUT 600 ENVIRONMENT NONCEGRID=$<TARGET_FILE:noncegrid_cli>)
endfunction()

add_subdirectory(support)

noncegrid_command_tests(SearchCommands cli/search_test.py)
noncegrid_command_tests(CommandsInTheDocs cli/docs_test.py)

noncegrid_tests(core)
noncegrid_tests(plan noncegrid_bench)
noncegrid_tests(cuda noncegrid_bench)
target_compile_definitions(cuda_tests PRIVATE
    NONCEGRID_COMPILER="${CMAKE_CXX_COMPILER}" NONCEGRID_HOST_CUDA="${CMAKE_CURRENT_SOURCE_DIR}/cuda/host_cuda.hpp")

noncegrid_tests(cpu noncegrid_cpu)
add_test(NAME Kernels.ShareNoCodeWithOtherFiles COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
    -DLIBRARY=$<TARGET_FILE:noncegrid_cpu> -P ${CMAKE_CURRENT_SOURCE_DIR}/cpu/kernel_symbols.cmake)
noncegrid_tests(batch noncegrid_batch)
noncegrid_tests(bench noncegrid_bench)
target_compile_definitions(bench_tests PRIVATE NONCEGRID_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
noncegrid_command_tests(BatchAndReportCommands bench/commands_test.py)
noncegrid_tests(puzzles noncegrid_puzzles noncegrid_plan)
add_dependencies(puzzles_tests noncegrid_cli)
target_compile_definitions(puzzles_tests PRIVATE NONCEGRID_BINARY="$<TARGET_FILE:noncegrid_cli>")
noncegrid_tests(search noncegrid_search)
noncegrid_tests(library noncegrid::noncegrid)
noncegrid_tests(gpu noncegrid_bench)

noncegrid_tests(cluster noncegrid_cluster noncegrid_cpu)
add_dependencies(cluster_tests noncegrid_cli)
find_program(NATS_SERVER nats-server PATHS /usr/sbin /usr/local/sbin)
target_compile_definitions(cluster_tests PRIVATE
    NATS_SERVER="${NATS_SERVER}" NONCEGRID_BINARY="$<TARGET_FILE:noncegrid_cli>"
    NONCEGRID_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
add_executable(simulated_workers cluster/capacity/simulated_workers.cpp)
noncegrid_configure(simulated_workers)
target_link_libraries(simulated_workers PRIVATE noncegrid_cluster noncegrid_cpu)

noncegrid_tests(control noncegrid_control)
target_compile_definitions(control_tests PRIVATE NONCEGRID_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
add_subdirectory(fuzz)

noncegrid_tests(cli noncegrid_puzzles)
add_dependencies(cli_tests noncegrid_cli)
target_compile_definitions(cli_tests PRIVATE
    NONCEGRID_BINARY="$<TARGET_FILE:noncegrid_cli>" NONCEGRID_SOURCE="${PROJECT_SOURCE_DIR}")
