// noncegrid plan
#include <fmt/format.h>

#include <cmath>

#include "api/calls.hpp"
#include "api/plan.hpp"
#include "api/run_options.hpp"
#include "base/numbers.hpp"
#include "cli/commands.hpp"
#include "cli/layout_drawing.hpp"
#include "cli/log.hpp"
#include "cli/output.hpp"
#include "cli/wrapping.hpp"

namespace noncegrid::cli {
namespace {

constexpr std::size_t kPlanLabelColumns = 11;

std::string work_in_words(const Request& request, double hashes) {
    const std::string amount = amount_in_words(hashes) + " hashes";
    if (request.goal.order == Goal::Order::records && !request.goal.solutions) {
        return amount + ", the whole range; --best ends sooner only at --time-limit or a signal";
    }
    const double whole = request.shard.size() * static_cast<double>(request.job->messages.prefixes.size());
    return amount + (hashes >= whole ? ", the whole range" : " expected");
}

std::string time_in_words(const LikelyTime& time) {
    if (time.high < Seconds(0.001)) {
        return "under 1 ms";
    }
    return format_duration(time.low) == format_duration(time.high)
               ? "about " + format_duration(time.expected)
               : fmt::format("{} expected; 9 searches in 10 take {}", format_duration(time.expected),
                             format_duration_range(time.low, time.high));
}

std::string schedule_in_words(const Explanation& plan) {
    const bool apart = plan.launch.frame->shares_schedule();
    if (!plan.has_schedule) {
        return fmt::format("none: {} takes a block's words as they are{}", traits(plan.shape.hash).name,
                           apart ? "; x lies a block before y, so its block is hashed once for all y" : "");
    }
    return apart ? "shared: the last block holds y and no x, so it is prepared once for all x"
                 : "not shared: x and y lie in one block, so each hash prepares its own";
}

std::string instructions_in_words(const InstructionCount& count) {
    return fmt::format(
        "{} ALU, {} FMA and {} FP64 instructions{}", count.alu, count.fma, count.fp64,
        count.shuffles > 0 ? fmt::format(", and {} shuffles between a warp's threads", count.shuffles) : "");
}

std::string plan_in_words(const Plan& whole) {
    const auto& [request, plan, timed] = whole;
    const Job& job = *request.job;
    const Frame& frame = *plan.launch.frame;
    const SearchGeometry& geometry = plan.geometry;
    const std::size_t nonce_bytes = frame.segment.pattern.blank.size();
    const std::uint64_t threads =
        std::uint64_t{geometry.grid.x} * geometry.grid.y * thread_count(geometry.block);
    const auto digits = [](const Axis& axis) {
        return fmt::format("{} values in {}", axis.size, counted(axis.digits.size(), "byte"));
    };

    std::string text;
    const auto row = [&](std::string_view label, const std::string& value) {
        text += labelled_row(label, kPlanLabelColumns, value);
    };
    row("Message", fmt::format("{} of {} bytes{}", traits(frame.hash).name,
                               frame.prefix_bytes + nonce_bytes + job.messages.suffix.size(),
                               job.messages.space(0).is_counter()
                                   ? ", once the counter has " + counted(nonce_bytes, "digit")
                                   : ""));
    for (const Link& link : job.messages.chain) {
        row("Then", fmt::format("{} of {} bytes, {} of them from the last digest", traits(frame.hash).name,
                                link.message_bytes(), link.length));
    }
    row("Target", fmt::format("{} (1 hash in 2^{:.4g})", job.target.describe(),
                              std::abs(std::log2(job.target.probability()))));
    row("Range", fmt::format("indices {} to {}", to_decimal(request.shard.range().first),
                             to_decimal(request.shard.range().last)));
    row("Work", work_in_words(request, plan.expected_hashes));
    if (timed) {
        row("Speed", fmt::format("{} on {}, in a short trial", format_rate(timed->rate), timed->hardware));
        row("Time", time_in_words(whole.likely_time()));
    }
    text += "\n" + draw_layout(layout_of(whole), traits(frame.hash).block_bytes()) + "\n";
    row("x",
        digits(frame.x) + (plan.launch.from_list ? ", for each message" : "") +
            (plan.sliced ? ": a warp holds 32, each thread two bits of every word"
                         : fmt::format(": each GPU thread takes {}", plan.tuning.candidates_per_thread)));
    row("y", digits(frame.y) + ": each thread tries many with its x");
    row("Schedule", schedule_in_words(plan));
    text += '\n';
    row("Device",
        plan.device.name +
            (plan.device_is_assumed ? " (assumed, for the rows below: no GPU is in use here)" : ""));
    row("Launch",
        fmt::format("{} values of x by {} of y at a time", plan.launch.candidates(), plan.launch.y.count));
    row("Grid",
        fmt::format("{}x{} thread blocks, each with {} threads and {} bytes of shared memory",
                    geometry.grid.x, geometry.grid.y, format_dimensions(geometry.block), plan.shared_bytes));
    row("Idle", fmt::format("{} of {} threads", geometry.idle_threads, threads));
    if (plan.alu_bound) {
        row("Each hash", instructions_in_words(plan.instructions));
        row("ALU bound", format_rate(*plan.alu_bound) + ", if that GPU's integer units were never idle");
    }
    return text;
}

int run_plan(const PuzzleCommand& command, const Arguments& arguments) {
    const Plan plan = make_plan(command, arguments);
    print(arguments.has("json") ? plan_record(plan) : plan_in_words(plan));
    return 0;
}

}  // namespace

Command plan_command() {
    Command plan{.name = "plan",
                 .summary = "Explain a search without running it: its time here, its layout and its grid",
                 .example = "noncegrid plan text --prefix hello --length auto --zero-bits 40",
                 .groups = {config_options()},
                 .subcommands = puzzle_subcommands(std::bind_front(describe_call, Verb::plan),
                                                   {output_options()}, run_plan)};
    plan.subcommands.push_back(plan_launch_command());
    return plan;
}

}  // namespace noncegrid::cli
