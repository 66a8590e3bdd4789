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
    // Never destroyed, since a daemon thread may make a call while the process exits.
    static const auto* const searches = new std::vector(puzzle_subcommands(
        "search", {range_options(), long_run_options(), hardware_options(), config_options()}, {}));
    static const auto* const verifications = new std::vector(verify_table());
    return verb == Verb::search ? *searches : *verifications;
}

PuzzleCommand prepare_call(Verb verb, const std::string& puzzle, Arguments& arguments) {
    const Command& command = named(call_table(verb), puzzle);
    if (const auto path = arguments.text("config")) {
        const Command as_searched = with_output_keys(named(call_table(Verb::search), puzzle));
        for (const std::string& warning :
             merge_job_file(read_job_file(*path), command, as_searched, arguments)) {
            arguments.notify(Severity::warning, warning);
        }
    }
    command.require_stdin_once(arguments);
    return named(puzzle_commands(), puzzle);
}

}  // namespace noncegrid::python
