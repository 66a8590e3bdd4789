noncegrid_library(test_support noncegrid_verify GTest::gtest)
add_subdirectory(kernels)
