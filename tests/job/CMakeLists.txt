noncegrid_tests(job)
