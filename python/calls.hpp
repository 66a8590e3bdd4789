// The options that Python's functions take, drawn from the same tables as the command's.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "search/puzzle_command.hpp"

namespace noncegrid::python {

using Notice = std::pair<Severity, std::string>;

enum class Verb { search, verify };

/// One command for each puzzle. It only describes, and can't be run.
const std::vector<Command>& call_table(Verb verb);

/// Merges a job file into `arguments`, and returns the puzzle, fresh for this call. Throws InputError.
PuzzleCommand prepare_call(Verb verb, const std::string& puzzle, Arguments& arguments);

}  // namespace noncegrid::python
