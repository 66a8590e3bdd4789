noncegrid_library(codegen noncegrid_hashes)
# Unoptimised or with sanitizers, the interpreter is too slow to test.
set_source_files_properties(interpreter.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "-O2;-fno-sanitize=all")
