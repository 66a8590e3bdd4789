// The options that Python's functions take, drawn from the same tables as the command's.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "search/puzzle_command.hpp"

namespace noncegrid::python {

using Notice = std::pair<Severity, std::string>;

enum class Verb { search, verify };

/// One command for each puzzle. It only describes, and can't be run.
const std::vector<Command>& call_table(Verb verb);

/// Whether the input or any option names a file.
bool reads_files(Verb verb, const std::string& puzzle, const Arguments& arguments);

/// Merges a job file into `arguments`, and returns the puzzle. Throws InputError.
std::shared_ptr<const PuzzleCommand> prepare_call(Verb verb, const std::string& puzzle, Arguments& arguments);

}  // namespace noncegrid::python
