find_package(Boost 1.74 CONFIG REQUIRED)
noncegrid_library(engine noncegrid_verify Boost::headers)
set_source_files_properties(engine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# GCC warns that ThreadSanitizer ignores Asio's fences. Our handlers reach the loop under a mutex, which it sees.
set_source_files_properties(engine.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
