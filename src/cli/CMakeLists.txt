find_package(CLI11 2.1 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(noncegrid_cli ${sources})
noncegrid_configure(noncegrid_cli)
noncegrid_compile(noncegrid_cli lightly)
set_target_properties(noncegrid_cli PROPERTIES OUTPUT_NAME noncegrid RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(noncegrid_cli PRIVATE
    noncegrid_server noncegrid_experiments noncegrid_api_mining noncegrid_mining noncegrid_job_file
    CLI11::CLI11 $<IF:$<BOOL:${NONCEGRID_PORTABLE}>,spdlog::spdlog_header_only,spdlog::spdlog>)

if(NONCEGRID_CLUSTER)
    target_sources(noncegrid_cli PRIVATE cluster/endpoint.cpp cluster/init.cpp cluster/search.cpp cluster/worker.cpp)
    target_link_libraries(noncegrid_cli PRIVATE noncegrid_cluster)
else()
    target_sources(noncegrid_cli PRIVATE cluster/absent.cpp)
endif()

# Each of these is the only user of a large library.
set_source_files_properties(parser.cpp log.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
