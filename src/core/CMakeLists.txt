noncegrid_library(core fmt::fmt Threads::Threads)
target_compile_definitions(noncegrid_core PUBLIC NONCEGRID_VERSION="${PROJECT_VERSION}")
