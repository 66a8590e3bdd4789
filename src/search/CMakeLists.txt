noncegrid_library(search noncegrid_engine noncegrid_puzzles noncegrid_cpu noncegrid_cuda)
file(GLOB puzzle_options CONFIGURE_DEPENDS puzzles/*.cpp)
target_sources(noncegrid_search PRIVATE ${puzzle_options})
