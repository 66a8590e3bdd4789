#include "tools/cli/mine_display.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "experiments/mining_report.hpp"
#include "mining/difficulty.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/output.hpp"

namespace noncegrid::cli {
namespace {

using mining::Result;

/// With easier or quicker blocks, most of the time goes between the searches.
constexpr double kLeastTriesForABlock = 1 << 18;
constexpr Seconds kLeastTimeForABlock{0.05};
/// The compact target of Bitcoin's blocks on 19 June 2025.
constexpr std::uint32_t kRealBitcoinBits = 0x17023a04;
constexpr Seconds kLongestMiningLogInterval{600};
constexpr std::size_t kBlockHashColumn = 20;
constexpr std::size_t kShareHashColumn = 28;

/// The hash's start, `width` columns wide, with its zeros in colour or else in brackets.
std::string marked_hash(const Digest& hash, std::size_t width) {
    const bool in_colour = takes_colour(STDOUT_FILENO);
    const std::string digits = hash.hex().substr(0, width - (in_colour ? 2 : 4));
    const std::size_t zeros = std::min(digits.find_first_not_of('0'), digits.size());
    return fmt::format("{}{}{}{}..", in_colour ? "\x1b[1;32m" : "[", digits.substr(0, zeros),
                       in_colour ? "\x1b[0m" : "]", digits.substr(zeros));
}

std::string answer_word(const Result& result) {
    return result.answer == Result::Answer::accepted ? "accepted"
           : result.answer == Result::Answer::stale  ? "stale"
                                                     : "rejected";
}

std::string answer_in_words(const Result& result) {
    return answer_word(result) + (result.answer == Result::Answer::accepted ? "" : ": " + result.reason);
}

/// "2.5 minutes" is too wide for the table's column.
std::string short_duration(Seconds duration) {
    const std::string text = format_duration(duration);
    return text.ends_with(" minutes") ? text.substr(0, text.find(' ')) + " min" : text;
}

constexpr std::string_view kBlockRow = "{:>6}  {:<20}  {:>10} {:>7} {:>9} {:>8} {:>11}\n";
constexpr std::string_view kShareRow = "{:<16}  {:<28}  {:>10}  {}\n";

std::string table_headings(const Result& result) {
    return result.height
               ? fmt::format(kBlockRow, "height", "hash", "nonce", "tries", "expected", "time", "difficulty")
               : fmt::format(kShareRow, "job", "hash", "difficulty", "answer");
}

std::string block_row(std::uint32_t height, const mining::Find& find) {
    return fmt::format(kBlockRow, height, marked_hash(find.hash, kBlockHashColumn), find.header.nonce,
                       format_amount(static_cast<double>(find.hashes), ""),
                       format_amount(mining::expected_hashes(find.target), ""), short_duration(find.seconds),
                       fmt::format("{:.1f} bits", mining::difficulty_in_bits(find.target)));
}

std::string share_row(const Result& result) {
    return fmt::format(kShareRow, result.job, marked_hash(result.find.hash, kShareHashColumn),
                       fmt::format("{:.4g}", mining::difficulty_of(result.find.target)), answer_word(result));
}

/// The reason for a refusal goes on a line of its own, to keep the table within 80 columns.
std::string table_row(const Result& result) {
    const std::string row = result.height ? block_row(*result.height, result.find) : share_row(result);
    return result.answer == Result::Answer::accepted
               ? row
               : fmt::format("{}{:8}{}\n", row, "", answer_in_words(result));
}

std::string plain_line(const Result& result) {
    const mining::Find& find = result.find;
    if (!result.height) {
        return fmt::format("{}\t{}\t{}\n", result.job, find.hash.hex(), answer_in_words(result));
    }
    return fmt::format("{}\t{}\t{}\t{}\t{:.0f}\t{:.6f}\t{}\n", *result.height, find.hash.hex(),
                       find.header.nonce, to_decimal(find.hashes), mining::expected_hashes(find.target),
                       find.seconds.count(), answer_in_words(result));
}

std::string result_record(const Result& result) {
    const mining::Find& find = result.find;
    Record record(result.height ? "block" : "share");
    if (result.height) {
        record.json("height", std::to_string(*result.height))
            .text("header", to_hex(find.header.bytes()))
            .text("coinbase", to_hex(find.coinbase))
            .text("hash", find.hash.hex())
            .text("hashes", to_decimal(find.hashes))
            .number("expected_hashes", mining::expected_hashes(find.target))
            .number("seconds", find.seconds.count());
    } else {
        record.text("job", result.job)
            .text("hash", find.hash.hex())
            .number("difficulty", mining::difficulty_of(find.target));
    }
    record.flag("accepted", result.answer == Result::Answer::accepted);
    if (result.answer != Result::Answer::accepted) {
        record.flag("stale", result.answer == Result::Answer::stale).text("reason", result.reason);
    }
    return record.line();
}

std::string mining_summary_record(const mining::MiningOutcome& outcome, std::string_view backend) {
    const mining::Tally& tally = outcome.tally;
    return Record("summary")
        .text("status", outcome.status == Status::found        ? "found"
                        : outcome.status == Status::time_limit ? "time_limit"
                        : outcome.status == Status::failed     ? "failed"
                                                               : "interrupted")
        .json("accepted", std::to_string(tally.accepted))
        .json("rejected", std::to_string(tally.rejected))
        .json("stale", std::to_string(tally.stale))
        .text("hashes", to_decimal(tally.progress.hashes))
        .number("seconds", tally.elapsed.count())
        .number("hashes_per_second", tally.rate(static_cast<double>(tally.progress.hashes)))
        .number("proved_hashes_per_second", tally.rate(tally.proved_hashes))
        .text("backend", backend)
        .line();
}

}  // namespace

MiningDisplay::MiningDisplay(const MiningChoice& choice, bool as_json)
    : choice_(choice),
      form_(as_json                      ? Form::json
            : is_terminal(STDOUT_FILENO) ? Form::table
                                         : Form::lines) {}

void MiningDisplay::open() const {
    if (form_ != Form::table || choice_.whom != MiningFor::own_chain) {
        return;
    }
    tell(
        "Mining is guessing. A block of data counts only if its hash, a fingerprint that nobody can steer, "
        "starts with enough zeros. So this machine puts a number, the nonce, into the block, and tries one "
        "after another until the hash fits. Each block holds the hash of the one before, which makes them a "
        "chain; its height is its place in the chain.");
    tell("");
    const std::string pace = format_duration(choice_.rule.block_time);
    tell(
        "Each bit of difficulty doubles the tries to expect (k is a thousand, M a million, G a billion), and "
        "four bits add a zero. " +
        (choice_.rule.fixed_bits != 0 ? "Here it is fixed."
         : choice_.earlier_blocks > 0
             ? "It follows this machine's speed, so that a block takes about " + pace + "."
             : "It starts easy, and climbs until a block takes about " + pace + ".") +
        " Ctrl-C stops.");
    tell("");
}

void MiningDisplay::show(const Result& result) {
    hashes_at_last_result_ = hashes_;
    block_hashes_ += result.answer == Result::Answer::accepted ? static_cast<double>(result.find.hashes) : 0;
    show_status({});
    if (form_ == Form::table && !std::exchange(has_headings_, true)) {
        print(table_headings(result));
    }
    print(form_ == Form::json    ? result_record(result)
          : form_ == Form::table ? table_row(result)
                                 : plain_line(result));
}

std::string MiningDisplay::status_line(const mining::Tally& tally) const {
    const std::string rate = tally.progress.rate > 0 ? format_rate(tally.progress.rate) : "starting";
    const std::string answers = fmt::format("{} accepted, {} rejected, {} stale", tally.accepted,
                                            tally.rejected - tally.stale, tally.stale);
    if (choice_.whom == MiningFor::pool) {
        return fmt::format("{} | {} | the pool sees {}", answers, rate,
                           format_rate(tally.rate(tally.proved_hashes)));
    }
    const std::string tries = format_amount(static_cast<double>(hashes_ - hashes_at_last_result_), "");
    if (choice_.whom == MiningFor::node) {
        return fmt::format("{} | {} | {} tries on this block", answers, rate, tries);
    }
    return fmt::format("mining block {} | {} tries so far | {} a second",
                       choice_.earlier_blocks + tally.accepted, tries,
                       format_amount(tally.progress.rate, ""));
}

void MiningDisplay::update(const mining::Tally& tally) {
    require_reader();
    hashes_ = tally.progress.hashes;
    for (const DeviceProgress& device : tally.progress.devices) {
        if (device.kind == "cuda" && device.hashes > 0 && devices_.insert(device.device).second) {
            const bool climbs = choice_.whom == MiningFor::own_chain && choice_.rule.fixed_bits == 0;
            log(Severity::info, fmt::format("{} ({}) has joined{}", device.device, device.engine,
                                            climbs ? ", so the difficulty climbs" : ""));
        }
    }
    if (has_status_line()) {
        show_status(status_line(tally));
    } else if (tally.elapsed >= next_log_line_) {
        next_log_line_ = tally.elapsed + std::min(tally.elapsed, kLongestMiningLogInterval);
        log(Severity::info, status_line(tally));
    }
}

std::vector<std::string> MiningDisplay::closing_words(const mining::Tally& tally) const {
    const auto hashes = static_cast<double>(tally.progress.hashes);
    const std::string thing = choice_.whom == MiningFor::pool ? "share" : "block";
    const std::string time = format_duration(tally.elapsed);
    std::string proof =
        choice_.whom == MiningFor::own_chain
            ? fmt::format("This machine mined {} in {}.", counted(tally.accepted, thing), time)
            : fmt::format("The {} accepted {} in {}; {} came too late (stale), and {} had another fault.",
                          choice_.whom == MiningFor::pool ? "pool" : "node", counted(tally.accepted, thing),
                          time, tally.stale, tally.rejected - tally.stale);
    if (tally.accepted > 0 && choice_.whom == MiningFor::pool) {
        proof += fmt::format(" Going by those shares, the pool sees a rate of {}.",
                             format_rate(tally.rate(tally.proved_hashes)));
    } else if (tally.accepted > 0) {
        proof += fmt::format(
            " Such blocks take {} tries on average, and these took {}. That is the proof of work: anyone can "
            "check a block with one hash, but nobody can change it without mining it again.",
            amount_in_words(tally.proved_hashes), amount_in_words(block_hashes_));
    }
    // The workers' recent rate leaves out the time that a GPU took to start.
    const double rate = tally.progress.rate > 0 ? tally.progress.rate : tally.rate(hashes);
    if (rate <= 0) {
        return {proof};
    }
    const auto blocks = static_cast<double>(choice_.whom == MiningFor::pool ? 0 : tally.accepted);
    if (tally.proved_hashes < blocks * kLeastTriesForABlock || tally.elapsed < blocks * kLeastTimeForABlock) {
        return {proof, "These blocks were too easy to show this machine's speed; 'noncegrid bench' does."};
    }
    const Digest real = expand_compact_bits(kRealBitcoinBits);
    return {
        proof,
        fmt::format(
            "This machine makes {} tries a second. In June 2025 a real Bitcoin block needed {:.0f} zero bits "
            "(on Bitcoin's own scale, a difficulty of {}). Mining alone, it would wait about {} for one.",
            amount_in_words(rate), mining::difficulty_in_bits(real),
            amount_in_words(mining::difficulty_of(real)),
            amount_in_words(mining::expected_hashes(real) / rate / (365.25 * 86400)) + " years")};
}

void MiningDisplay::close(const mining::MiningOutcome& outcome, std::string_view backend) const {
    show_status({});
    if (form_ == Form::json) {
        print(mining_summary_record(outcome, backend));
    } else if (outcome.tally.elapsed > Seconds(0)) {
        for (const std::string& paragraph : closing_words(outcome.tally)) {
            tell("");
            tell(paragraph);
        }
    }
}

}  // namespace noncegrid::cli
