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
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
        # An object file then doesn't depend on where the source lies, so a compiler cache can share it.
        -fmacro-prefix-map=${PROJECT_SOURCE_DIR}=.
        # GCC 12 reports an overlap in every "text" + std::string (its bug 105329).
        $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
        $<$<BOOL:${NONCEGRID_WERROR}>:-Werror>)
    if(NONCEGRID_SANITIZE)
        target_compile_options(${target} PRIVATE -fsanitize=${NONCEGRID_SANITIZE} -fno-sanitize-recover=all
            # We declare NVIDIA's functions ourselves, with plain pointers for its handles.
            $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
        target_link_options(${target} PUBLIC -fsanitize=${NONCEGRID_SANITIZE})
    endif()
endfunction()

# For a target with no code on a hot path. It then compiles a third faster.
function(noncegrid_optimise_lightly target)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# Makes the static library noncegrid_NAME from the .cpp files of the current folder.
function(noncegrid_library name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(noncegrid_${name} STATIC ${sources})
    noncegrid_configure(noncegrid_${name})
    target_link_libraries(noncegrid_${name} PUBLIC ${ARGN})
    # The tests spend most of their time in these, which are small.
    if(NONCEGRID_SANITIZE AND name MATCHES "^(base|hashes|job|verify|codegen|grid|cpu|gpu|batch)$")
        target_compile_options(noncegrid_${name} PRIVATE -O1)
    endif()
endfunction()
