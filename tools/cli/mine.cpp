// noncegrid mine: chooses the hardware and the feed, runs the mining, and writes the report.
#include <unistd.h>

#include <deque>
#include <filesystem>

#include "base/files.hpp"
#include "experiments/mining_report.hpp"
#include "mining/difficulty.hpp"
#include "mining/miner.hpp"
#include "search/machine.hpp"
#include "search/run_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/mine_display.hpp"
#include "tools/cli/signals.hpp"

namespace noncegrid::cli {
namespace {

/// A longer run's report shows its last blocks.
constexpr std::size_t kMostBlocksReported = 100'000;

/// The report is written when the run ends, so a bad path is refused before it starts.
void check_report_path(const Arguments& arguments, const std::string& path) {
    namespace fs = std::filesystem;
    const auto resolved = [](const std::string& name) { return fs::weakly_canonical(fs::absolute(name)); };
    if (path.empty() || path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
        throw InputError("--report needs the name of an ordinary file, such as run.html");
    }
    for (const std::string other : {"chain", "cookie"}) {
        if (const auto name = arguments.text(other);
            name && !name->empty() && resolved(*name) == resolved(path)) {
            throw InputError("--report would overwrite the file of --" + other);
        }
    }
    if (access(resolved(path).parent_path().c_str(), W_OK | X_OK) != 0) {
        throw InputError("--report: can't write " + printable(path) + ": " + errno_text());
    }
}

void remember_block(std::deque<MinedBlock>& blocks, const mining::Result& result) {
    const mining::Find& find = result.find;
    blocks.push_back({result.height.value(), find.hash.hex(), find.header.nonce,
                      static_cast<double>(find.hashes), mining::expected_hashes(find.target), find.seconds});
    if (blocks.size() > kMostBlocksReported) {
        blocks.pop_front();
    }
}

int run_mine(const Arguments& arguments) {
    exit_on_signal();
    const Hardware hardware = read_hardware(arguments);
    const auto goal = arguments.number(arguments.has("shares") ? "shares" : "blocks", 1, ~std::uint64_t{0});
    const auto time_limit = arguments.read("time-limit", parse_duration);
    const auto report = arguments.text("report");
    if (report) {
        check_report_path(arguments, *report);
    }
    const MiningChoice choice = read_mining_choice(arguments);

    // These are static so that they are never destroyed: the process leaves without running destructors.
    // Theirs would wait for a kernel to compile, or for a name server to answer.
    static Machine machine;
    static mining::EventLoop loop;
    const Request typical = mining::typical_request(choice.version_mask);
    mining::MiningPlan plan{choice.feed, machine.workforce(hardware, typical), goal, time_limit};

    MiningDisplay display(choice, arguments.has("json"));
    std::deque<MinedBlock> blocks;
    const mining::MiningObserver observer{
        [&](const mining::Result& result) {
            if (report && result.answer == mining::Result::Answer::accepted) {
                remember_block(blocks, result);
            }
            display.show(result);
        },
        [&](const mining::Tally& tally) { display.update(tally); }, log};
    display.open();
    const mining::MiningOutcome outcome =
        mining::mine(machine.engine(), loop, std::move(plan), observer, stop_on_signal());
    show_status({});

    // A run that failed before it did anything has nothing to tell, and leaves an earlier report alone.
    if (!outcome.failure || outcome.tally.accepted + outcome.tally.rejected > 0) {
        if (report) {
            MiningStory story{display.closing_words(outcome.tally), {blocks.begin(), blocks.end()}};
            if (choice.rule.block_time.count() > 0) {
                story.block_time = choice.rule.block_time;
            }
            replace_file(*report, mining_report_page(story, log));
        }
        display.close(outcome, hardware.backend == BackendKind::automatic
                                   ? backend_used(outcome.tally.progress)
                                   : std::string(backend_name(hardware.backend)));
    }
    if (outcome.failure) {
        std::rethrow_exception(outcome.failure);
    }
    return outcome.tally.accepted > 0 ? 0 : 1;
}

}  // namespace

Command mine_command() {
    Command mine{.name = "mine",
                 .summary = "Mine blocks: a chain of its own to watch, or for a node or a pool",
                 .example = "noncegrid mine --blocks 12",
                 .groups = mining_options(),
                 .run = run_mine};
    mine.groups.insert(mine.groups.end(), {hardware_options(), output_options()});
    return mine;
}

}  // namespace noncegrid::cli
