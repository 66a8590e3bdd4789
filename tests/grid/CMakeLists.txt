noncegrid_tests(grid noncegrid_grid)
