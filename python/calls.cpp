#include "python/calls.hpp"

#include <algorithm>

#include "search/config/job_file.hpp"
#include "search/puzzle_search.hpp"
#include "search/run_options.hpp"
#include "search/verification.hpp"

namespace noncegrid::python {
namespace {

std::vector<Command> verify_table() {
    std::vector<Command> commands = verify_subcommands({config_options()}, {});
    for (Command& command : commands) {
        // Python has loops of its own.
        for (OptionGroup& group : command.groups) {
            std::erase_if(group.options, [](const Option& option) { return option.name == "each"; });
        }
    }
    return commands;
}

/// Made once and kept, since making them takes longer than an easy search.
struct Tables {
    std::vector<PuzzleCommand> puzzles = puzzle_commands();
    std::vector<Command> searches = puzzle_subcommands(
        "search", {range_options(), long_run_options(), hardware_options(), config_options()}, {});
    std::vector<Command> verifications = verify_table();
};

const std::shared_ptr<const Tables>& tables() {
    // Never destroyed, since a daemon thread may be in a call while the process exits.
    static const auto* const kept = new std::shared_ptr<const Tables>(std::make_shared<Tables>());
    return *kept;
}

template <class Named>
const Named& named(const std::vector<Named>& items, const std::string& puzzle) {
    const auto found =
        std::find_if(items.begin(), items.end(), [&](const Named& item) { return item.name == puzzle; });
    if (found == items.end()) {
        throw InputError(quote(puzzle) + " is not a puzzle");
    }
    return *found;
}

/// A job file may say how the command prints, which means nothing here.
Command with_output_keys(Command command) {
    command.groups.push_back({"Output", {{"json"}, {"progress"}, {"quiet"}, {"log-level"}}});
    return command;
}

}  // namespace

const std::vector<Command>& call_table(Verb verb) {
    return verb == Verb::search ? tables()->searches : tables()->verifications;
}

bool reads_files(Verb verb, const std::string& puzzle, const Arguments& arguments) {
    const Command& command = named(call_table(verb), puzzle);
    const auto is_given_file = [&](const Option& option) {
        return names_a_path(option.value_name) && arguments.has(option.name);
    };
    return names_a_path(command.input.name) ||
           std::any_of(command.groups.begin(), command.groups.end(), [&](const OptionGroup& group) {
               return std::any_of(group.options.begin(), group.options.end(), is_given_file);
           });
}

std::shared_ptr<const PuzzleCommand> prepare_call(Verb verb, const std::string& puzzle,
                                                  Arguments& arguments) {
    const Command& command = named(call_table(verb), puzzle);
    if (const auto path = arguments.text("config")) {
        const Command as_searched = with_output_keys(named(call_table(Verb::search), puzzle));
        for (const std::string& warning :
             merge_job_file(read_job_file(*path), command, as_searched, arguments)) {
            arguments.notify(Severity::warning, warning);
        }
    }
    if (reads_files(verb, puzzle, arguments)) {
        command.require_stdin_once(arguments);
    }
    // The git puzzle's command remembers which branch it is to move, so each search needs a fresh one.
    const PuzzleCommand& shared = named(tables()->puzzles, puzzle);
    if (verb == Verb::search && shared.deliver) {
        return std::make_shared<const PuzzleCommand>(named(puzzle_commands(), puzzle));
    }
    return {tables(), &shared};
}

}  // namespace noncegrid::python
