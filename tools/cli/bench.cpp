// noncegrid bench
#include <fmt/core.h>

#include "bench/plain_loop.hpp"
#include "bench/tune.hpp"
#include "cpu/engines.hpp"
#include "search/run_options.hpp"
#include "tools/cli/bench_output.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"

namespace noncegrid::cli {
namespace {

constexpr Seconds kDefaultBenchTime{2};
constexpr Seconds kDefaultTuneTime{20};
constexpr Seconds kShortestPlainLoop{0.05};
constexpr Seconds kLongestPlainLoop{1};

BenchJob users_bench_job(const PuzzleCommand& command, Arguments arguments) {
    // A rate needs no target, so none has to be given.
    bool has_target = false;
    bool takes_zero_bits = false;
    for (const Option& option : Command{.groups = command.groups}.options()) {
        has_target = has_target || ((option.family == "target" || option.name == "zero-bits") &&
                                    arguments.has(option.name));
        takes_zero_bits = takes_zero_bits || option.name == "zero-bits";
    }
    if (takes_zero_bits && !has_target) {
        arguments.values["zero-bits"] = "64";
    }
    const Request request = read_request(arguments, make_one_puzzle(command, arguments).job);
    // Schemes differ in speed, and saved results are compared by name.
    const std::string name = arguments.text("scheme").value_or(command.name);
    return bench_job(fmt::format("{}, {}", name, traits(request.job->messages.hash).name), *request.job,
                     request.shard.range());
}

int time_jobs(const Arguments& arguments, const std::vector<BenchJob>& jobs) {
    const Hardware hardware = read_hardware(arguments);
    const Seconds time = arguments.read("seconds", parse_duration).value_or(kDefaultBenchTime);
    BenchOutput output(arguments);
    for (const BenchJob& job : jobs) {
        if (jobs.size() > 1 && lacks_hash(hardware.engine, job.request.job->messages.hash)) {
            log(Severity::warning,
                fmt::format("{} is left out: {} can't compute its hash", job.name, hardware.engine));
            continue;
        }
        const bool is_bare = arguments.has("bare");
        BenchResult result = (is_bare ? time_bare : time_search)(job, hardware, time, log);
        const unsigned threads = is_bare ? 1 : std::min(hardware.cpu_threads(), usable_cpu_threads());
        result.plain_loop = time_plain_loop(job.request, threads,
                                            std::clamp(time / 10, kShortestPlainLoop, kLongestPlainLoop));
        output.show(result);
    }
    output.finish();
    return 0;
}

std::vector<Tuning> parse_tunings(const std::string& text) {
    std::vector<Tuning> tunings;
    for (const std::string& key : split_list(text)) {
        tunings.push_back(Tuning::from_key(key));
    }
    return tunings;
}

int tune_jobs(const Arguments& arguments, const std::vector<BenchJob>& jobs) {
    Hardware hardware = read_hardware(arguments);
    hardware.backend = BackendKind::cuda;
    const TuneRequest request{arguments.read("try", parse_tunings).value_or(std::vector<Tuning>()),
                              arguments.read("seconds", parse_duration).value_or(kDefaultTuneTime)};
    BenchOutput output(arguments);
    for (const BenchJob& job : jobs) {
        const Tuning winner = tune(
            job, hardware, request, [&](const BenchResult& result) { output.show(result); }, log);
        log(Severity::info,
            fmt::format("{}: searches like this one will now use the tuning {}", job.name, winner.key()));
    }
    output.finish();
    return 0;
}

using BenchAction = int (*)(const Arguments&, const std::vector<BenchJob>&);

/// A command that runs `action` on the standard suite, with a subcommand for each puzzle.
Command on_suite_or_puzzle(Command command, const std::string& path, BenchAction action) {
    std::vector<OptionGroup> groups{
        {"Range", {{"start", "N", "The first index (default 0)"}, {"count", "N", "How many indices"}}}};
    groups.insert(groups.end(), command.groups.begin(), command.groups.end());
    command.subcommands =
        puzzle_subcommands(path, groups, [action](const PuzzleCommand& puzzle, const Arguments& arguments) {
            return action(arguments, {users_bench_job(puzzle, arguments)});
        });
    command.run = [action](const Arguments& arguments) { return action(arguments, standard_suite()); };
    return command;
}

}  // namespace

Command bench_command() {
    const OptionGroup timing{
        "Timing",
        {{"seconds", "DURATION", "How long to time each job (default 2)"},
         {"bare", "",
          "Time the hashing alone, on one GPU or thread, without the checks that a search makes"}}};
    const OptionGroup tuning{
        "Tuning",
        {{"devices", "LIST", "Which GPU (default 0)"},
         {"seconds", "DURATION", "How long to look for faster code, for each job (default 20)"},
         {"try", "LIST", "Time only these tunings, as this command names them, and the default"}}};
    Command bench = on_suite_or_puzzle(
        {.name = "bench",
         .summary = "Measure hashes per second, for your own job or a standard suite",
         .example = "noncegrid bench text --prefix hello --length auto --seconds 1",
         .groups = {timing, hardware_options(), config_options(), report_options(), output_options()}},
        "bench", time_jobs);
    bench.subcommands.push_back(on_suite_or_puzzle(
        {.name = "tune",
         .summary = "Find the fastest GPU code for a job, and use it for jobs like it from now on",
         .example = "noncegrid bench tune text --prefix hello --length auto",
         .groups = {tuning, config_options(), report_options(), output_options()}},
        "bench tune", tune_jobs));
    for (Command& experiment : bench_experiment_commands()) {
        bench.subcommands.push_back(std::move(experiment));
    }
    return bench;
}

}  // namespace noncegrid::cli
