// Benchmark results as one page that needs no network and runs no script, and as CSV.
#pragma once

#include <string>
#include <vector>

#include "base/notice.hpp"
#include "experiments/sections.hpp"

namespace noncegrid {

/// If gnuplot can't draw, the page keeps its tables, and both it and a warning say why.
std::string report_page(const std::vector<BenchRun>& runs, const Notify& notify);

/// The page's figures, each with a name of its own. Throws ResourceError if gnuplot can't draw.
std::vector<Figure> report_figures(const std::vector<BenchRun>& runs);

/// RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_row(const std::string& run, const BenchResult& result);
std::string csv_header();

}  // namespace noncegrid
