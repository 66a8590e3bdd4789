# Settings that every target of the project shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# Most of the compile time goes into library headers, so a folder's files are compiled together.
if(NOT DEFINED CMAKE_UNITY_BUILD)
    set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

function(noncegrid_configure target)
    # Test builds check the invariants.
    if(NOT NONCEGRID_TESTS AND NOT NONCEGRID_ASSERTIONS)
        target_compile_definitions(${target} PRIVATE NDEBUG)
    endif()
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
    # An object file then doesn't depend on where the source lies, so a compiler cache can share it.
    target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}=.)
    # Looking for these takes time, and they are of use only to those who change the code.
    if(NONCEGRID_TESTS OR NONCEGRID_WERROR)
        target_compile_options(${target} PRIVATE
            -Wall -Wextra -Wpedantic -Wshadow -Wconversion $<$<BOOL:${NONCEGRID_WERROR}>:-Werror>)
    endif()
    target_compile_options(${target} PRIVATE -Wno-sign-conversion -Wno-missing-field-initializers
        # GCC 12 reports an overlap in every "text" + std::string (its bug 105329).
        $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
    if(NONCEGRID_SANITIZE)
        target_compile_options(${target} PRIVATE -fsanitize=${NONCEGRID_SANITIZE} -fno-sanitize-recover=all
            # We declare NVIDIA's functions ourselves, with plain pointers for its handles.
            $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
        target_link_options(${target} PUBLIC -fsanitize=${NONCEGRID_SANITIZE})
    endif()
endfunction()

# `level` is "fully", or "lightly" for a target with no code on a hot path. That compiles a third faster.
function(noncegrid_optimise target level)
    if(level STREQUAL lightly)
        target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
    endif()
endfunction()

# Optimises a target, and lets it start from a precompiled copy of the headers that nearly every unit reads. Only a plain
# build with GCC has such copies, one for each level: the tests' tools and compiler caches can't read them.
function(noncegrid_compile target level)
    noncegrid_optimise(${target} ${level})
    if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR NONCEGRID_TESTS OR NONCEGRID_SANITIZE OR CMAKE_CXX_COMPILER_LAUNCHER)
        return()
    endif()
    set(headers noncegrid_headers_${level})
    if(NOT TARGET ${headers})
        file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.cpp CONTENT "")
        add_library(${headers} OBJECT ${PROJECT_BINARY_DIR}/generated/empty.cpp)
        noncegrid_configure(${headers})
        noncegrid_optimise(${headers} ${level})
        target_link_libraries(${headers} PRIVATE fmt::fmt Threads::Threads)
        target_precompile_headers(${headers} PRIVATE <algorithm> <charconv> <chrono> <cmath> <deque> <filesystem>
            <fstream> <functional> <future> <list> <map> <memory> <numeric> <set> <span> <thread> <variant>
            <fmt/format.h> <fmt/ranges.h>)
    endif()
    target_precompile_headers(${target} REUSE_FROM ${headers})
    target_link_libraries(${target} PRIVATE fmt::fmt)
    # The copy was made for a library, and CMake would give a program -fPIE.
    target_compile_options(${target} PRIVATE -fPIC)
    # Each of GCC's garbage collections walks that whole copy. Fewer of them cost about 120 MB.
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=524288)
endfunction()

# Makes the static library noncegrid_NAME from the .cpp files of the current folder.
function(noncegrid_library name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(noncegrid_${name} STATIC ${sources})
    noncegrid_configure(noncegrid_${name})
    target_link_libraries(noncegrid_${name} PUBLIC ${ARGN})
    # These have the code that runs for each hash, hit or line of input.
    if(NOT name MATCHES "^(base|hashes|job|verify|codegen|grid|cpu|gpu|batch|engine)$")
        noncegrid_compile(noncegrid_${name} lightly)
        return()
    endif()
    noncegrid_compile(noncegrid_${name} fully)
    # The tests spend most of their time in these, and all but the engine are small.
    if(NONCEGRID_SANITIZE AND NOT name STREQUAL engine)
        target_compile_options(noncegrid_${name} PRIVATE -O1)
    endif()
endfunction()
