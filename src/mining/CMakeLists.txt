find_package(Boost 1.74 CONFIG REQUIRED)
noncegrid_library(mining noncegrid_engine noncegrid_puzzles Boost::headers OpenSSL::SSL)

# Asio and Beast are slow to compile, so the three files that include them form one unit.
file(GLOB all_sources *.cpp)
set_target_properties(noncegrid_mining PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${all_sources} PROPERTIES UNITY_GROUP rules)
set_source_files_properties(event_loop.cpp http_client.cpp line_connection.cpp PROPERTIES UNITY_GROUP network)
# GCC warns that ThreadSanitizer ignores Asio's fences.
target_compile_options(noncegrid_mining PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
