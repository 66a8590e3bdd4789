// A search's solutions and its summary, as JSON and in words.
#pragma once

#include "engine/progress.hpp"
#include "puzzles/puzzle.hpp"
#include "tools/cli/output.hpp"

namespace noncegrid::cli {

std::string solution_record(const Solution& solution, const Rendering& rendering);

/// The JSON object for the best attempt. One without a hash, from an old checkpoint, has only its index.
std::string best_object(const Attempt& best);
std::string best_in_words(const Attempt& best);

/// What progress records and the summary have in common.
void add_progress_fields(Record& record, const Progress& progress);
std::string summary_record(const Outcome& outcome, std::string_view backend);

/// The summary for a person, on stderr.
void log_summary(const Outcome& outcome, bool many_messages);

}  // namespace noncegrid::cli
