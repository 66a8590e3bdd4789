noncegrid_library(cpu noncegrid_plan)
