find_package(Boost 1.74 CONFIG REQUIRED)
noncegrid_library(control noncegrid_verify Boost::headers)
set_source_files_properties(controller.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
