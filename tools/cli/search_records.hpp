// A search's solutions and its summary, as JSON and in words.
#pragma once

#include "engine/progress.hpp"
#include "puzzles/puzzle.hpp"
#include "tools/cli/output.hpp"

namespace noncegrid::cli {

std::string solution_record(const Solution& solution, const Rendering& rendering);

/// What progress records and the summary have in common.
void add_progress_fields(Record& record, const Progress& progress);
std::string summary_record(const Outcome& outcome, std::string_view backend);

/// The summary for a person, on stderr.
void log_summary(const Outcome& outcome, bool many_messages);

}  // namespace noncegrid::cli
