// How a puzzle appears under search, verify, plan and bench.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "puzzles/puzzle.hpp"
#include "search/arguments.hpp"

namespace noncegrid {

/// Judges one line of a search's plain output. It serves one thread at a time.
using LineJudge = std::function<Judgement(std::string_view line)>;

struct PuzzleCommand {
    std::string name;
    std::string summary;

    /// For search, plan and bench. The example holds the words after "noncegrid search NAME".
    Input input;
    std::vector<OptionGroup> groups;
    std::string example;
    /// Builds the puzzle from its options. `memo` is the Puzzle::memo that a checkpoint has kept, or empty.
    std::function<Puzzle(const Arguments&, const std::string& memo)> make;
    /// If set, each of several inputs is a search of its own, and `make` gets one input at a time.
    bool search_each_input = false;
    /// If set, search calls it with each solution before printing it, for effects such as writing a commit.
    std::function<void(const Arguments&, const Messages&, const Solution&)> deliver;

    /// The same for verify.
    Input verify_input;
    std::vector<OptionGroup> verify_groups;
    std::string verify_example;
    std::function<Judgement(const Arguments&)> verify;
    /// For `verify --each`: reads the options and their files once, for all lines. The judge throws
    /// InputError for a malformed line. If this is unset, `verify` is called with each line as its input.
    std::function<LineJudge(const Arguments&)> make_line_judge;
};

/// Every puzzle, in the order of the help.
std::vector<PuzzleCommand> puzzle_commands();

PuzzleCommand text_command();
PuzzleCommand header_command();
PuzzleCommand genesis_command();
PuzzleCommand hashcash_command();
PuzzleCommand nostr_command();
PuzzleCommand git_command();
PuzzleCommand create2_command();

}  // namespace noncegrid
