# A target of its own, so that the C++ library needs nothing of src/mining.
noncegrid_library(api_mining noncegrid_api noncegrid_mining)
