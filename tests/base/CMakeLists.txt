noncegrid_tests(base)
