// noncegrid plan
#include <fmt/core.h>

#include <cmath>

#include "search/explanation.hpp"
#include "search/run_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/layout_drawing.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/progress_display.hpp"

namespace noncegrid::cli {
namespace {

std::string plan_record(const Request& request, const Explanation& plan) {
    const Frame& frame = *plan.launch.frame;
    const auto axes = [](Dim3 size) { return fmt::format("[{},{},{}]", size.x, size.y, size.z); };
    const auto count = [](std::size_t number) { return std::to_string(number); };
    return Record("plan")
        .text("hash", traits(frame.hash).name)
        .text("target", request.job->target.describe())
        .number("expected_hashes", plan.expected_hashes)
        .json("nonce_bytes", count(frame.segment.pattern.blank.size()))
        .number("x_values", frame.x.size)
        .number("y_values", frame.y.size)
        .flag("shared_schedule", frame.shares_schedule())
        .json("tail_blocks", count(frame.tail_blocks))
        .text("device", plan.device.name)
        .flag("device_is_assumed", plan.device_is_assumed)
        .json("grid", axes(plan.geometry.grid))
        .json("block", axes(plan.geometry.block))
        .json("idle_threads", count(plan.geometry.idle_threads))
        .json("alu_instructions", count(plan.instructions.alu))
        .json("fma_instructions", count(plan.instructions.fma))
        .json("fp64_instructions", count(plan.instructions.fp64))
        .number("alu_bound_hashes_per_second", plan.alu_bound)
        .line();
}

std::string work_in_words(const Request& request, double hashes) {
    const std::string amount = format_amount(hashes, "H");
    if (request.goal.order == Goal::Order::records && !request.goal.solutions) {
        return amount + ", the whole range; --best ends sooner only at --time-limit or a signal";
    }
    const double whole = request.shard.size() * static_cast<double>(request.job->messages.prefixes.size());
    return amount + (hashes >= whole ? ", the whole range" : " expected");
}

std::string plan_in_words(const Request& request, const Explanation& plan) {
    const Job& job = *request.job;
    const Frame& frame = *plan.launch.frame;
    const SearchGeometry& geometry = plan.geometry;
    const std::size_t nonce_bytes = frame.segment.pattern.blank.size();
    const std::uint64_t threads =
        std::uint64_t{geometry.grid.x} * geometry.grid.y * thread_count(geometry.block);
    const auto digits = [](const Axis& axis) {
        return fmt::format("{} values in {} bytes", axis.size, axis.digits.size());
    };

    std::string text;
    const auto row = [&](std::string_view label, const std::string& value) {
        text += fmt::format("{:<10} {}\n", label, value);
    };
    row("Message", fmt::format("{} of {} bytes{}", traits(frame.hash).name,
                               frame.prefix_bytes + nonce_bytes + job.messages.suffix.size(),
                               job.messages.space(0).is_counter()
                                   ? fmt::format(", once the counter has {} digits", nonce_bytes)
                                   : ""));
    row("Target", fmt::format("{} (1 hash in 2^{:.4g})", job.target.describe(),
                              std::abs(std::log2(job.target.probability()))));
    row("Range", fmt::format("indices {} to {}", to_decimal(request.shard.range().first),
                             to_decimal(request.shard.range().last)));
    row("Work", work_in_words(request, plan.expected_hashes));
    text += "\n" + draw_layout(job.messages, frame) + "\n";
    row("x", digits(frame.x) + (plan.launch.from_list ? ", for each message" : "") +
                 ": a thread holds one as its hash state");
    row("y", digits(frame.y) + ": a block works out what depends on y alone, once");
    row("Schedule", frame.shares_schedule()
                        ? "shared: x lies a block before y, so threads run rounds only"
                        : "not shared: x and y meet in one block, so each hash extends its own");
    text += '\n';
    row("Device", plan.device.name + (plan.device_is_assumed ? " (assumed: no GPU is in use here)" : ""));
    row("Launch", fmt::format("{} x by {} y", plan.launch.candidates(), plan.launch.y.count));
    row("Grid", fmt::format("{}x{} blocks of {} threads, {} bytes of shared memory each", geometry.grid.x,
                            geometry.grid.y, format_dimensions(geometry.block), plan.shared_bytes));
    row("Idle", fmt::format("{} of {} threads", geometry.idle_threads, threads));
    row("Each hash", fmt::format("{} ALU, {} FMA and {} FP64 instructions", plan.instructions.alu,
                                 plan.instructions.fma, plan.instructions.fp64));
    row("ALU bound", fmt::format("{}, or {} for the expected work; 'bench' shows the share reached",
                                 format_rate(plan.alu_bound),
                                 format_duration(Seconds(plan.expected_hashes / plan.alu_bound))));
    return text;
}

int run_plan(const PuzzleCommand& command, const Arguments& arguments) {
    const Request request = read_request(arguments, make_one_puzzle(command, arguments).job);
    const Explanation plan = explain(request, read_hardware(arguments));
    warn_if_range_is_hopeless(request);
    print(arguments.has("json") ? plan_record(request, plan) : plan_in_words(request, plan));
    return 0;
}

}  // namespace

Command plan_command() {
    Command plan{
        .name = "plan",
        .summary = "Explain a search without running it: its layout, its grid and its cost",
        .example = "noncegrid plan text --prefix hello --length auto --zero-bits 40",
        .groups = {config_options()},
        .subcommands = puzzle_subcommands(
            "plan", {range_options(), hardware_options(), config_options(), output_options()}, run_plan)};
    plan.subcommands.push_back(plan_launch_command());
    return plan;
}

}  // namespace noncegrid::cli
