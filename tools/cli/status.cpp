// noncegrid status
#include <fmt/core.h>

#include "engine/checkpoint.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/search_records.hpp"

namespace noncegrid::cli {
namespace {

std::string status_record(const SavedState& state) {
    Record record("status");
    record.text("hashes", to_decimal(state.hashes)).json("solutions", std::to_string(state.solutions.size()));
    if (state.nearest) {
        record.json("best", best_object(*state.nearest));
    }
    return record.flag("coverage_in_doubt", state.coverage_in_doubt).line();
}

std::string status_in_words(const SavedState& state) {
    std::string text = fmt::format("work done: {} ({} nonces)\nsolutions: {}\n",
                                   amount_in_words(static_cast<double>(state.hashes)),
                                   to_decimal(state.hashes), state.solutions.size());
    if (state.nearest) {
        text += "best hash: " + best_in_words(*state.nearest) + "\n";
    }
    if (state.coverage_in_doubt) {
        text += "A device failed the spot checks of its work, so solutions may be missing.\n";
    }
    return text;
}

int run_status(const Arguments& arguments) {
    const std::string path = arguments.input("the checkpoint");
    const SavedState state = naming(file_name(path), [&] { return read_checkpoint(path).state; });
    print(arguments.has("json") ? status_record(state) : status_in_words(state));
    return 0;
}

}  // namespace

Command status_command() {
    return {.name = "status",
            .summary = "Show a checkpoint, also while its search runs",
            .example = "noncegrid status hello.checkpoint",
            .input = {"FILE", "What a search was given as --checkpoint"},
            .groups = {output_options()},
            .run = run_status};
}

}  // namespace noncegrid::cli
