noncegrid_library(hashes noncegrid_base)
# Unoptimised, as in a sanitizer build, the rounds are too slow to test.
set_source_files_properties(plain_hash.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "-O2;-fno-sanitize=all")
