// noncegrid search
#include <cstdlib>

#include "cluster/cluster_source.hpp"
#include "engine/checkpoint.hpp"
#include "search/run_options.hpp"
#include "tools/cli/cluster_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/progress_display.hpp"
#include "tools/cli/search_records.hpp"
#include "tools/cli/search_run.hpp"

namespace noncegrid::cli {
namespace {

/// The time that a search may take to tell its workers that it has ended, and to clear the server.
constexpr Seconds kClusterCleanUp{3};

OptionGroup long_run_options() {
    return {"Long runs",
            {{"time-limit", "DURATION", "Stop after 500ms, 30s, 5m, 2h or 7d"},
             {"checkpoint", "FILE", "Save progress there every few seconds, and resume from it"},
             {"progress", "", "With --json: print a progress record every second"}}};
}

void print_solutions(const PuzzleCommand& command, const Arguments& arguments, const Messages& messages,
                     const decltype(Puzzle::render)& render, std::span<const Solution> solutions) {
    std::string lines;
    for (const Solution& solution : solutions) {
        if (command.deliver) {
            command.deliver(arguments, messages, solution);
        }
        const Rendering rendering = render(solution);
        lines += arguments.has("json") ? solution_record(solution, rendering) : rendering.plain + "\n";
    }
    show_status({});
    print(lines);
}

/// Prints the summary, and returns the exit status.
int report_outcome(const Arguments& arguments, const Request& request, const Outcome& outcome,
                   std::string_view backend) {
    show_status({});
    const std::size_t messages = request.job->messages.prefixes.size();
    if (arguments.has("json")) {
        print(summary_record(outcome, backend));
    }
    if (outcome.status != Status::failed || outcome.progress.hashes > 0) {
        log_summary(outcome, messages > 1);
    }
    if (outcome.status == Status::failed) {
        throw ResourceError(outcome.failure);
    }
    if (messages > 1 && outcome.progress.solutions < messages) {
        log(Severity::warning,
            std::to_string(messages - outcome.progress.solutions) + " of the lines are not solved");
    }
    return outcome.signal != 0 ? 128 + outcome.signal : outcome.progress.solutions >= messages ? 0 : 1;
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

/// `spent` is the part of the time limit that earlier inputs have used.
int search_once(const PuzzleCommand& command, const Arguments& arguments, Seconds spent) {
    const Hardware hardware = read_hardware(arguments);
    const auto endpoint = read_endpoint(arguments);
    const std::string checkpoint_name =
        "--checkpoint " + printable(arguments.text("checkpoint").value_or(""));
    std::optional<Checkpoint> checkpoint;
    if (const auto path = arguments.text("checkpoint")) {
        naming(checkpoint_name, [&] { checkpoint.emplace(*path); });
    }
    Puzzle puzzle = command.make(arguments, checkpoint ? checkpoint->memo() : std::string());
    if (checkpoint) {
        naming(checkpoint_name, [&] { checkpoint->restore_layout(puzzle.job); });
    }
    Request request = read_request(arguments, std::move(puzzle.job));
    if (request.time_limit) {
        request.time_limit = std::max(*request.time_limit - spent, Seconds(0));
    }
    const auto earlier =
        checkpoint ? naming(checkpoint_name, [&] { return checkpoint->attach(request, puzzle.memo); })
                   : std::nullopt;
    Workforce workforce =
        endpoint ? cluster_workforce(arguments, *endpoint, request) : local_workforce(hardware, request, log);

    warn_if_range_is_hopeless(request);
    ProgressDisplay display(request, arguments.has("json") && arguments.has("progress"));
    Observer observer{[&](std::span<const Solution> solutions) {
                          print_solutions(command, arguments, request.job->messages, puzzle.render,
                                          solutions);
                      },
                      [&](const Progress& progress) { display.update(progress); }, log};
    if (checkpoint) {
        observer.save = [&](const SavedState& state) { checkpoint->save(state); };
    }
    const SearchRun search(request, std::move(observer), endpoint ? kClusterCleanUp : Seconds(0));
    if (earlier) {
        naming(checkpoint_name, [&] { search->resume(*earlier); });
        log(Severity::info, "resuming after " + format_amount(static_cast<double>(earlier->hashes), "H"));
    }
    const Outcome outcome = search->run(std::move(workforce));
    const bool automatic = hardware.backend == BackendKind::automatic;
    return report_outcome(arguments, request, outcome,
                          endpoint    ? "cluster"
                          : automatic ? backend_used(outcome.progress)
                                      : std::string(backend_name(hardware.backend)));
}

int run_search(const PuzzleCommand& command, const Arguments& arguments) {
    // A search has two streams, and the driver's eight work queues take 0.1 s longer to make and to free.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "3", /*overwrite=*/0);
    if (!command.search_each_input || arguments.inputs.size() <= 1) {
        return search_once(command, arguments, Seconds(0));
    }
    if (arguments.has("checkpoint")) {
        throw InputError("--checkpoint holds one search; give one " + command.input.name + " at a time");
    }
    std::vector<Arguments> searches;
    for (const std::string& input : arguments.inputs) {
        searches.push_back({arguments.values, {input}, arguments.notify});
        // A bad input is refused before any work is done.
        command.make(searches.back(), {});
    }
    const auto started = Clock::now();
    int worst = 0;
    for (std::size_t i = 0; i < searches.size() && worst <= 1; ++i) {
        worst = std::max(worst, search_once(command, searches[i], Clock::now() - started));
    }
    return worst;
}

}  // namespace

Command search_command() {
    return {.name = "search",
            .summary = "Find a nonce",
            .example = "noncegrid search text --prefix hello --zero-bits 20",
            .groups = {config_options()},
            .subcommands = puzzle_subcommands("search",
                                              {range_options(), long_run_options(), hardware_options(),
                                               cluster_options(), config_options(), output_options()},
                                              run_search)};
}

}  // namespace noncegrid::cli
