find_package(Boost 1.74 CONFIG REQUIRED)
find_file(NONCEGRID_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH REQUIRED
    DOC "Chart.js 3 or 4, as Debian's libjs-chart.js has it")

noncegrid_library(server noncegrid_bench noncegrid_api_mining Boost::headers)
# Beast is slow to compile, and the page changes often, so each has a unit of its own.
set_source_files_properties(http.cpp page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# GCC warns that ThreadSanitizer ignores Asio's fences.
target_compile_options(noncegrid_server PRIVATE -Wno-overlength-strings $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)

set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS ${web}/*.html ${web}/*.css ${web}/*.js ${web}/*.svg)
noncegrid_embed_table(noncegrid_server page ${web} ${page_files} ${NONCEGRID_CHART_JS})
