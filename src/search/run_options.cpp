#include "search/run_options.hpp"

#include <algorithm>

#include "grid/geometry.hpp"

namespace noncegrid {
namespace {

std::vector<int> parse_devices(std::string_view text) {
    std::vector<int> devices;
    for (std::size_t comma = 0; comma != std::string_view::npos; text.remove_prefix(comma + 1)) {
        comma = text.find(',');
        const auto ordinal = static_cast<int>(parse_number(text.substr(0, comma), 0, 1023));
        if (std::find(devices.begin(), devices.end(), ordinal) != devices.end()) {
            throw InputError("GPU " + std::to_string(ordinal) + " is named twice");
        }
        devices.push_back(ordinal);
    }
    return devices;
}

Goal read_goal(const Arguments& arguments) {
    arguments.allow_one_of({"best", "all", "any", "solutions"});
    arguments.allow_one_of({"prefixes", "best", "all", "solutions"});
    if (arguments.has("best") || arguments.has("all")) {
        return {arguments.has("best") ? Goal::Order::records : Goal::Order::lowest, std::nullopt};
    }
    return {arguments.has("any") ? Goal::Order::any : Goal::Order::lowest,
            arguments.number("solutions", 1, ~std::uint64_t{0}).value_or(1)};
}

}  // namespace

OptionGroup config_options() {
    return {"Job file",
            {{"config", "FILE",
              "Read options from a TOML file of lines such as zero-bits = 20. The command line wins"}}};
}

OptionGroup range_options() {
    return {"Range and results (nonces are numbered from 0; that number is the index)",
            {{"solutions", "N", "Print the N solutions with the lowest indices (default 1)", "goal"},
             {"all", "", "Print every solution in the range, in index order", "goal"},
             {"any", "", "Print the first solution found, even if its index is not the lowest", "goal"},
             {"start", "N", "The first index to try (default 0)"},
             {"count", "N", "How many nonces to try, such as 1000, 1_000, 1e3, 0x3e8 or 2^10 (default: all)"},
             {"shard", "I/N",
              "Split the range into N parts and search only part I, such as 2/8 on the second of eight "
              "machines"}}};
}

OptionGroup hardware_options() {
    return {"Hardware",
            {{"backend", "NAME",
              "What to hash on (cuda is NVIDIA GPUs; emulate imitates one, for tests): auto (the default), "
              "cuda, cpu or emulate"},
             {"devices", "LIST", "Which GPUs, such as 0,1 (default: all)"},
             {"threads", "N", "How many CPU threads (default: as many as can run at once)"},
             {"engine", "NAME",
              "Which code hashes on the CPU (default: the fastest); 'noncegrid devices' lists the choices"},
             {"block", "X[xY]",
              "The size of a block of GPU threads, such as 256 or 64x4 (default: chosen for you)"}}};
}

Hardware read_hardware(const Arguments& arguments) {
    return {.backend = arguments.read("backend", parse_backend_kind).value_or(BackendKind::automatic),
            .devices = arguments.read("devices", parse_devices).value_or(std::vector<int>()),
            .threads = arguments.number("threads", 1, kMostThreads),
            .engine = std::string(trim(arguments.text("engine").value_or(""))),
            .kernel = {.block = arguments.read("block", parse_dimensions)}};
}

Request read_request(const Arguments& arguments, Job job) {
    const Index start = arguments.read("start", parse_index).value_or(0);
    const auto count = arguments.read("count", parse_unbounded).value_or(std::nullopt);
    const Range rest = naming("--start", [&] { return range_from(job, start); });
    const Range range = naming("--count", [&] { return limit_range(rest, count); });
    return {std::make_shared<const Job>(std::move(job)),
            Shard(range, arguments.read("shard", parse_shard).value_or(ShardChoice{})), read_goal(arguments),
            arguments.read("time-limit", parse_duration)};
}

std::vector<Command> puzzle_subcommands(
    const std::string& verb, const std::vector<OptionGroup>& groups,
    const std::function<int(const PuzzleCommand&, const Arguments&)>& run) {
    std::vector<Command> commands;
    for (const PuzzleCommand& puzzle : puzzle_commands()) {
        Command command{puzzle.name, puzzle.summary,
                        "noncegrid " + verb + " " + puzzle.name + " " + puzzle.example, puzzle.input,
                        puzzle.groups};
        command.groups.insert(command.groups.end(), groups.begin(), groups.end());
        command.run = [puzzle, run](const Arguments& arguments) { return run(puzzle, arguments); };
        commands.push_back(std::move(command));
    }
    return commands;
}

Puzzle make_one_puzzle(const PuzzleCommand& command, Arguments arguments) {
    arguments.inputs.resize(std::min<std::size_t>(arguments.inputs.size(), 1));
    arguments.is_trial = true;
    return command.make(arguments, {});
}

}  // namespace noncegrid
