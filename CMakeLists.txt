cmake_minimum_required(VERSION 3.25)
project(noncegrid VERSION 1.0.0 DESCRIPTION "Proof-of-work nonce searcher for GPUs and CPUs" LANGUAGES CXX)

option(NONCEGRID_CUDA "Build the CUDA back end if the CUDA Toolkit is found" ON)
option(NONCEGRID_TESTS "Build the tests" OFF)
option(NONCEGRID_WERROR "Treat warnings as errors" OFF)
set(NONCEGRID_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Targets.cmake)
include(cmake/Embed.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3.0 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

# One target a folder, so that the linker enforces which folder may use which.
add_subdirectory(src/core)
add_subdirectory(src/verify)
add_subdirectory(src/plan)
add_subdirectory(src/cpu)
add_subdirectory(cuda)
add_subdirectory(src/puzzles)
add_subdirectory(src/control)
add_subdirectory(src/search)
add_subdirectory(src/cluster)
add_subdirectory(src/batch)
add_subdirectory(src/bench)

add_subdirectory(tools/cli)

if(NONCEGRID_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
