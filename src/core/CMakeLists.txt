noncegrid_library(core fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(noncegrid_core PUBLIC NONCEGRID_VERSION="${PROJECT_VERSION}")
