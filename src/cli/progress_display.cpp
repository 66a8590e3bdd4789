#include "cli/progress_display.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "api/odds.hpp"
#include "cli/log.hpp"
#include "cli/output.hpp"
#include "grid/frame.hpp"
#include "machine/sensors.hpp"

namespace noncegrid::cli {
namespace {

constexpr Seconds kHopelessTime{86400};
constexpr Seconds kQuietStart{0.3};
/// Local devices are there from the first moment; a cluster's workers join within this.
constexpr Seconds kLongestStart{1};
constexpr Seconds kFirstLogLine{10};
constexpr Seconds kLongestLogInterval{600};
constexpr Seconds kTimeWorthAHint{60};
constexpr std::size_t kMostDevicesShown = 4;
constexpr std::size_t kBarWidth = 12;

/// Its zero bits or bytes where those are sought, or else the part of it that the target is about.
std::string hash_in_brief(const Digest& hash, const Target& target) {
    const Demands& demands = target.demands();
    if (demands.counts_zero_bytes()) {
        return counted(hash.zero_bytes(), "zero byte");
    }
    if (!demands.at(Place::anywhere).empty()) {
        return hash.hex();
    }
    const Filter& filter = target.implied_filter();
    if (!filter.mask.bit(0) && demands.at(Place::start).empty() &&
        (filter.mask.bit(filter.mask.bits() - 1) || !demands.at(Place::end).empty())) {
        return ".." + hash.hex().substr(2 * hash.size() - 16);
    }
    if (!demands.needs_sieve() &&
        filter == Target::leading_zeros(hash.size(), filter.mask.count_ones()).implied_filter()) {
        return counted(hash.leading_zero_bits(), "bit");
    }
    return hash.hex().substr(0, 16) + "..";
}

/// A stranger's own count is not to be taken on trust, so a cluster shows what the witnesses prove.
std::string worker_rates(const Progress& progress) {
    std::vector<std::string> rates;
    double total = 0;
    for (const DeviceProgress& worker : progress.devices) {
        if (worker.workers > 0) {
            rates.push_back(worker.device + " " + format_rate(worker.proved_rate));
            total += worker.proved_rate;
        }
    }
    if (rates.empty()) {
        return "waiting for workers";
    }
    const std::string all = counted(rates.size(), "worker") + ", confirmed " + format_rate(total);
    return rates.size() > kMostDevicesShown ? all : fmt::format("{} ({})", all, fmt::join(rates, ", "));
}

std::string device_rates(const Progress& progress) {
    if (!progress.devices.empty() && progress.devices[0].kind == "cluster") {
        return worker_rates(progress);
    }
    std::vector<std::string> rates;
    for (const DeviceProgress& device : progress.devices) {
        if (device.rate > 0) {
            rates.push_back(device.device + " " + format_rate(device.rate));
        }
    }
    if (rates.empty()) {
        return progress.devices.empty() && progress.elapsed > kLongestStart ? "waiting for workers"
                                                                            : "starting";
    }
    return rates.size() > kMostDevicesShown
               ? fmt::format("{} devices {}", rates.size(), format_rate(progress.rate))
               : fmt::to_string(fmt::join(rates, ", "));
}

/// Whether a free length would let this job share its schedule, which a header or a fixed format can't
/// choose.
bool could_share_schedule(const Job& job, Index index) {
    const Messages& messages = job.messages;
    const bool is_plain_text = !job.free_length && job.view == DigestView{} && messages.suffix.empty();
    const bool has_schedule = traits(messages.hash).steps > 0;
    return is_plain_text && has_schedule && !make_frame(messages, 0, index, {}).shares_schedule();
}

}  // namespace

ProgressDisplay::ProgressDisplay(const Request& request, bool as_records)
    : request_(request), as_records_(as_records), next_log_line_(kFirstLogLine) {}

std::optional<Seconds> ProgressDisplay::time_to_next_record(const Progress& progress) const {
    if (request_.goal.order != Goal::Order::records || !progress.nearest || progress.rate <= 0) {
        return std::nullopt;
    }
    return time_to_beat(progress.nearest->hash, progress.rate);
}

Seconds ProgressDisplay::time_to_beat(const Digest& hash, double rate) const {
    if (const Target& target = request_.job->target; to_beat_.first != hash) {
        to_beat_ = {hash, judge(target, hash).valid() ? target.chance_to_beat(hash) : target.probability()};
    }
    return Seconds(1 / to_beat_.second / rate);
}

void ProgressDisplay::announce_record(const Digest& hash, bool is_from_earlier_run) const {
    if (!has_status_line()) {
        return;
    }
    const std::string when =
        is_from_earlier_run ? "in an earlier run" : "after " + format_duration(Clock::now() - started_);
    const std::string next =
        settled_rate_ > 0 ? "; the next is expected in " + format_duration(time_to_beat(hash, settled_rate_))
                          : "";
    const std::string score = request_.job->target.demands().ranking == Ranking::zero_bytes
                                  ? counted(hash.zero_bytes(), "zero byte")
                                  : counted(hash.leading_zero_bits(), "zero bit");
    log(Severity::info, fmt::format("record: {} {}{}", score, when, next));
}

std::string ProgressDisplay::status_line(const Progress& progress) const {
    std::vector<std::string> parts{device_rates(progress),
                                   format_amount(static_cast<double>(progress.hashes), "") + " tried"};
    const auto time = expected_time(request_, progress);
    if (progress.fraction_done) {
        const auto filled = static_cast<std::size_t>(*progress.fraction_done * kBarWidth);
        parts.push_back(fmt::format("[{:.<{}}] {:.0f}%{}", std::string(filled, '#'), kBarWidth,
                                    std::floor(100 * *progress.fraction_done),
                                    time ? ", " + format_duration(*time) + " left" : ""));
    } else if (time) {
        // The search is memoryless: the time stays the same however long it has run.
        if (progress.solutions == 0 && !seeks_known_preimage(*request_.job)) {
            parts.push_back("chance " + format_chance(chance_by_now(request_, progress)));
        }
        parts.push_back("expected " + format_duration(*time));
    }
    if (progress.solutions > 0) {
        parts.push_back(fmt::format("{} found", progress.solutions));
    }
    if (progress.nearest) {
        parts.push_back("best " + hash_in_brief(progress.nearest->hash, request_.job->target));
    }
    if (const auto next = time_to_next_record(progress)) {
        parts.push_back("next expected in " + format_duration(*next));
    }
    return fmt::to_string(fmt::join(parts, " | ")) + readings_in_words(progress);
}

void ProgressDisplay::give_advice(const Progress& progress) {
    const auto time = expected_time(request_, progress);
    if (!forecast_given_ && progress.rate_is_settled && time) {
        forecast_given_ = true;
        // To collect what it can until a time limit, a search need not reach the end of its range.
        const bool collects_until_limit = !request_.goal.solutions && request_.time_limit;
        if (*time > kHopelessTime && !collects_until_limit) {
            log(Severity::warning, "expected time: " + format_duration(*time));
        }
    }
    if (!hint_given_ && forecast_given_ && progress.elapsed > kFirstLogLine) {
        hint_given_ = true;
        const Index reached = request_.shard.range().head(progress.hashes + 1).last;
        if (time > kTimeWorthAHint && could_share_schedule(*request_.job, reached)) {
            log(Severity::info, "if the nonce may be longer, --length auto is about 1.5 times as fast");
        }
    }
}

void ProgressDisplay::update(const Progress& progress) {
    require_reader();
    settled_rate_ = progress.rate_is_settled ? progress.rate : 0;
    give_advice(progress);
    if (as_records_ && records_.is_due(progress)) {
        show_status({});
        print(progress_record(request_, progress));
    }
    if (has_status_line() && progress.elapsed > kQuietStart) {
        show_status(status_line(progress));
    } else if (progress.elapsed >= next_log_line_) {
        next_log_line_ = progress.elapsed + std::min(progress.elapsed, kLongestLogInterval);
        log(Severity::info, status_line(progress));
    }
}

}  // namespace noncegrid::cli
