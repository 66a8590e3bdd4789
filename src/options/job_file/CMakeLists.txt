# A target of its own, so that the C++ library does not need toml++.
find_package(tomlplusplus REQUIRED)
noncegrid_library(job_file noncegrid_options)
target_link_libraries(noncegrid_job_file PRIVATE tomlplusplus::tomlplusplus)
