noncegrid_tests(library noncegrid::noncegrid)
