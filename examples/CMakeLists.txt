# A project of its own that uses the library. It finds an installed noncegrid, or with
# -DNONCEGRID_GIT_URL=URL fetches and builds one.
cmake_minimum_required(VERSION 3.25)
project(solve LANGUAGES CXX)

if(NONCEGRID_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(noncegrid GIT_REPOSITORY ${NONCEGRID_GIT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(noncegrid)
else()
    find_package(noncegrid 1.0 REQUIRED)
endif()

add_executable(solve solve.cpp)
target_link_libraries(solve PRIVATE noncegrid::noncegrid)
