noncegrid_library(base fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(noncegrid_base PUBLIC NONCEGRID_VERSION="${PROJECT_VERSION}")
