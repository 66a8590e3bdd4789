// The options that search, plan and bench share for every puzzle: the range, the goal and the hardware.
#pragma once

#include "search/hardware.hpp"
#include "search/puzzle_command.hpp"

namespace noncegrid {

OptionGroup config_options();
OptionGroup range_options();
OptionGroup hardware_options();

Hardware read_hardware(const Arguments& arguments);
Request read_request(const Arguments& arguments, Job job);

/// One subcommand of `verb` for each puzzle, with the puzzle's own options and then `groups`.
std::vector<Command> puzzle_subcommands(
    const std::string& verb, const std::vector<OptionGroup>& groups,
    const std::function<int(const PuzzleCommand&, const Arguments&)>& run);

/// The puzzle for the first input, for commands that describe or time a job.
Puzzle make_one_puzzle(const PuzzleCommand& command, Arguments arguments);

}  // namespace noncegrid
