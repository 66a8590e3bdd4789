// noncegrid search
#include <fmt/core.h>

#include <cstdlib>

#include "cluster/cluster_source.hpp"
#include "search/machine.hpp"
#include "search/puzzle_search.hpp"
#include "search/run_options.hpp"
#include "tools/cli/cluster_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/progress_display.hpp"
#include "tools/cli/search_records.hpp"
#include "tools/cli/signals.hpp"

namespace noncegrid::cli {
namespace {

/// The time that a search may take to tell its workers that it has ended, and to clear the server.
constexpr Seconds kClusterCleanUp{3};
/// The same after a signal. The next search clears what this one leaves.
constexpr Seconds kHurriedCleanUp{0.15};
/// How often a search looks for a signal.
constexpr Seconds kSignalCheck{0.02};
/// So many of the inputs that were left are named.
constexpr std::size_t kMostInputsNamed = 5;

OptionGroup long_run_and_progress_options() {
    OptionGroup group = long_run_options();
    group.options.push_back({"progress", "", "With --json: print a progress record every second"});
    return group;
}

void print_solutions(std::span<const RenderedSolution> solutions, bool as_json) {
    std::string lines;
    for (const auto& [solution, rendering] : solutions) {
        lines += as_json ? solution_record(solution, rendering) : rendering.plain + "\n";
    }
    show_status({});
    print(lines);
}

/// Prints the summary, and returns the exit status.
int report_outcome(const PuzzleSearch& search, const Arguments& arguments, const Outcome& outcome) {
    show_status({});
    if (arguments.has("json")) {
        const BackendKind asked = search.hardware().backend;
        const std::string local = asked == BackendKind::automatic ? backend_used(outcome.progress)
                                                                  : std::string(backend_name(asked));
        print(summary_record(outcome, arguments.has("nats") ? "cluster" : local));
    }
    if (outcome.status != Status::failed || outcome.progress.hashes > 0) {
        log_summary(outcome, search.request().job->messages.prefixes.size() > 1);
    }
    search.warn_of_gaps(outcome);
    return search.is_solved(outcome) ? 0 : 1;
}

Workforce cluster_workforce(const Arguments& arguments, const cluster::Endpoint& endpoint,
                            const Request& request) {
    for (const Option& option : hardware_options().options) {
        if (arguments.has(option.name)) {
            log(Severity::warning, "--" + option.name + " has no effect with --nats; give it to the workers");
        }
    }
    return {.sources = {cluster::make_worker_source(endpoint, messages_of(request.job))}};
}

Outcome wait_unless_signalled(PuzzleSearch& search) {
    for (;;) {
        if (caught_signal() != 0) {
            search.cancel();
        }
        if (auto outcome = search.wait_for(kSignalCheck)) {
            return std::move(*outcome);
        }
    }
}

/// `spent` is the part of the time limit that earlier inputs have used.
int search_once(Machine& machine, const PuzzleCommand& command, const Arguments& arguments, Seconds spent) {
    const auto endpoint = read_endpoint(arguments);
    PuzzleSearch search(command, arguments, spent);
    const Request& request = search.request();
    Workforce workforce = endpoint ? cluster_workforce(arguments, *endpoint, request)
                                   : machine.workforce(search.hardware(), request);
    const bool as_json = arguments.has("json");
    ProgressDisplay display(request, as_json && arguments.has("progress"));
    const auto show_solutions = [&](std::span<const RenderedSolution> solutions) {
        if (request.goal.order != Goal::Order::records) {
            return print_solutions(solutions, as_json);
        }
        for (const RenderedSolution& record : solutions) {
            print_solutions({&record, 1}, as_json);
            display.announce_record(record.solution.hash(), search.is_earlier_record(record.solution));
        }
    };
    // Checking a large checkpoint takes seconds, in which there is nothing to save.
    const std::optional<Index> resumed = search.resumed_hashes();
    if (!resumed) {
        catch_signals();
    }
    search.start(machine.engine(), std::move(workforce),
                 {show_solutions, [&](const Progress& progress) { display.update(progress); },
                  [] { return caught_signal() != 0; }});
    if (resumed) {
        catch_signals();
        log(Severity::info, "resuming after " + amount_in_words(static_cast<double>(*resumed)) + " nonces");
    }
    return report_outcome(search, arguments, wait_unless_signalled(search));
}

void warn_of_inputs_left(std::span<const std::string> inputs, const std::string& cause) {
    std::string names;
    for (const std::string& input : inputs.first(std::min(inputs.size(), kMostInputsNamed))) {
        names += (names.empty() ? "" : ", ") + quote(input);
    }
    if (inputs.size() > kMostInputsNamed) {
        names += fmt::format(" and all after them, up to {}", quote(inputs.back()));
    }
    log(Severity::warning, fmt::format("{} left {} unsolved: {}", cause, inputs.size(), names));
}

int search_each_input(Machine& machine, const PuzzleCommand& command, const Arguments& arguments) {
    const std::vector<Arguments> searches = split_into_searches(command, arguments);
    if (searches.size() == 1) {
        return search_once(machine, command, arguments, Seconds(0));
    }
    const Seconds limit = arguments.read("time-limit", parse_duration).value_or(Seconds::max());
    const auto started = Clock::now();
    const auto must_stop = [&] { return caught_signal() != 0 || Clock::now() - started >= limit; };
    int worst = 0;
    for (std::size_t i = 0; i < searches.size(); ++i) {
        const int status = search_once(machine, command, searches[i], Clock::now() - started);
        const auto left = std::span(arguments.inputs).subspan(status == 0 ? i + 1 : i);
        if (must_stop() && !left.empty()) {
            warn_of_inputs_left(left, caught_signal() != 0 ? "the signal" : "--time-limit");
            return 1;
        }
        worst = std::max(worst, status);
    }
    return worst;
}

/// Waits for a cluster's searches to clear up, and for nothing else: closing a GPU takes long.
struct CommandMachine : Machine {
    bool on_cluster = false;

    ~CommandMachine() {
        if (on_cluster) {
            exit_on_signal();
        }
        engine().close(!on_cluster ? Seconds(0) : caught_signal() != 0 ? kHurriedCleanUp : kClusterCleanUp);
    }
};

int run_search(const PuzzleCommand& command, const Arguments& arguments) {
    exit_on_signal();
    // A search has two streams, and the driver's eight work queues take 0.1 s longer to make and to free.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "3", /*overwrite=*/0);
    CommandMachine machine;
    machine.on_cluster = arguments.has("nats");
    return search_each_input(machine, command, arguments);
}

}  // namespace

Command search_command() {
    return {.name = "search",
            .summary = "Find a nonce that gives a message a rare hash",
            .example = "noncegrid search text --prefix hello --zero-bits 20",
            .groups = {config_options()},
            .subcommands =
                puzzle_subcommands("search",
                                   {range_options(), long_run_and_progress_options(), hardware_options(),
                                    cluster_options(), config_options(), output_options()},
                                   run_search)};
}

}  // namespace noncegrid::cli
