noncegrid_library(gpu noncegrid_grid)

# Unoptimised, as in a sanitizer build, the emulator is too slow to test.
set_source_files_properties(emulator.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O2)
