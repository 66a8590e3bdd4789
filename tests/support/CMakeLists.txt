noncegrid_library(test_support noncegrid_verify noncegrid_plan GTest::gtest)
