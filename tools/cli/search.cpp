// noncegrid search
#include <fmt/core.h>

#include <cstdlib>

#include "cluster/cluster_source.hpp"
#include "engine/checkpoint.hpp"
#include "search/machine.hpp"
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

/// Gives the best attempt the nonce that its puzzle would show: to the job, a header's nonce is the whole header.
class NonceShower {
public:
    NonceShower(const Job& job, decltype(Puzzle::render) render) : job_(job), render_(std::move(render)) {}

    void operator()(std::optional<Attempt>& best) {
        if (!best || job_.messages.prefixes.size() > 1) {
            return;
        }
        if (!verifier_) {
            // Only solutions can be rendered, and under this target every attempt is one.
            Job anything = job_;
            anything.target = Target::leading_zeros(best->hash.size(), 0);
            verifier_.emplace(std::make_shared<const Job>(std::move(anything)));
        }
        for (const Field& field : render_(verifier_->examine(best->hit).solution.value()).fields) {
            best->nonce = field.name == "nonce" ? field.value : best->nonce;
        }
    }

private:
    const Job& job_;
    decltype(Puzzle::render) render_;
    std::optional<Verifier> verifier_;
};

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
    return outcome.progress.solutions >= messages ? 0 : 1;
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

Outcome wait_unless_signalled(Search& search) {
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
    auto earlier = checkpoint
                       ? naming(checkpoint_name, [&] { return checkpoint->attach(request, puzzle.memo); })
                       : std::nullopt;
    Workforce workforce =
        endpoint ? cluster_workforce(arguments, *endpoint, request) : machine.workforce(hardware, request);

    warn_if_range_is_hopeless(request);
    ProgressDisplay display(request, arguments.has("json") && arguments.has("progress"));
    NonceShower show_nonce(*request.job, puzzle.render);
 Observer observer{[&](const Request&, std::span<const Solution> solutions) {
                          print_solutions(command, arguments, request.job->messages, puzzle.render,
                                          solutions);
                      },
                      [&](Progress progress) { show_nonce(progress.nearest);
 display.update(progress); }, log};
    if (checkpoint) {
        observer.save = [&](SavedState state) { show_nonce(state.nearest);
 checkpoint->save(state); };
    }
    const std::optional<Index> resumed = earlier ? std::optional(earlier->hashes) : std::nullopt;
    // Checking a large checkpoint takes seconds, in which there is nothing to save.
    if (!resumed) {
        catch_signals();
    }
    Search search = naming(checkpoint_name, [&] {
        return machine.engine().submit(request, std::move(observer), std::move(workforce),
                                       std::move(earlier));
    });
    if (resumed) {
        catch_signals();
        log(Severity::info, "resuming after " + format_amount(static_cast<double>(*resumed), "H"));
    }
    Outcome outcome = wait_unless_signalled(search);
 if (puzzle.finish) {
 puzzle.finish();
 }
 show_nonce(outcome.progress.nearest);
    const bool automatic = hardware.backend == BackendKind::automatic;
    const int status = report_outcome(arguments, request, outcome, endpoint ? "cluster" : automatic ? backend_used(outcome.progress) : std::string(backend_name(hardware.backend)));
 if (outcome.status == Status::exhausted && !puzzle.advice_if_exhausted.empty()) {
 log(Severity::warning, puzzle.advice_if_exhausted);
 }
 return status;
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
    if (arguments.has("checkpoint")) {
        throw InputError("--checkpoint holds one search; give one " + command.input.name + " at a time");
    }
    const auto arguments_for = [&](const std::string& input) {
        return Arguments{arguments.values, {input}, arguments.notify};
    };
    // A bad input is refused before any work is done.
    for (const std::string& input : arguments.inputs) {
        command.make(arguments_for(input), {});
    }
    const Seconds limit = arguments.read("time-limit", parse_duration).value_or(Seconds::max());
    const auto started = Clock::now();
    const auto must_stop = [&] { return caught_signal() != 0 || Clock::now() - started >= limit; };
    int worst = 0;
    for (std::size_t i = 0; i < arguments.inputs.size(); ++i) {
        const int status =
            search_once(machine, command, arguments_for(arguments.inputs[i]), Clock::now() - started);
        const auto left = std::span(arguments.inputs).subspan(status == 0 ? i + 1 : i);
        if (must_stop() && !left.empty()) {
            warn_of_inputs_left(left, caught_signal() != 0 ? "the signal" : "--time-limit");
            return 1;
        }
        worst = std::max(worst, status);
    }
    return worst;
}

/// Waits for a cluster's searches to clear up, and for nothing else: a thread may be seconds into a
/// compilation.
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
    return command.search_each_input && arguments.inputs.size() > 1
               ? search_each_input(machine, command, arguments)
               : search_once(machine, command, arguments, Seconds(0));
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
