noncegrid_tests(cluster noncegrid_cluster noncegrid_cpu)
add_dependencies(cluster_tests noncegrid_cli)
find_program(NATS_SERVER nats-server PATHS /usr/sbin /usr/local/sbin)
target_compile_definitions(cluster_tests PRIVATE NATS_SERVER="${NATS_SERVER}")

add_executable(simulated_workers capacity/simulated_workers.cpp)
noncegrid_configure(simulated_workers)
set_target_properties(simulated_workers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(simulated_workers PRIVATE noncegrid_cluster noncegrid_cpu)
