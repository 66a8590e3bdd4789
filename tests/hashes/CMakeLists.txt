noncegrid_tests(hashes)
