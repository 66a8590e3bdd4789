find_package(Boost 1.74 CONFIG REQUIRED)
noncegrid_library(engine noncegrid_verify Boost::headers)

# Only the files of the search loop see Asio, which is slow to compile, so they form one unit.
file(GLOB all_sources *.cpp)
set_target_properties(noncegrid_engine PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${all_sources} PROPERTIES UNITY_GROUP work)
set_source_files_properties(engine.cpp search_ending.cpp search_loop.cpp search_reporting.cpp
    PROPERTIES UNITY_GROUP loop)
# GCC warns that ThreadSanitizer ignores Asio's fences. Our handlers reach the loop under a mutex, which it sees.
target_compile_options(noncegrid_engine PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
