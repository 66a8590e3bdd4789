#include "cli/search_words.hpp"

#include <fmt/ranges.h>

#include "api/records.hpp"
#include "bench/timing.hpp"
#include "cli/log.hpp"

namespace noncegrid::cli {
namespace {

/// A shorter search has too few spot checks for their estimate to be worth showing.
constexpr Seconds kLeastTimeToConfirm{1};

/// Such as "NVIDIA H100 and the CPU (--engine avx512)".
std::string hardware_used(const Progress& progress) {
    const auto hardware = [](const DeviceProgress& device) {
        return hardware_in_words(device.kind, device.engine);
    };
    return fmt::to_string(fmt::join(names_used(progress, hardware), " and "));
}

std::string ending_in_words(const Outcome& outcome) {
    const std::uint64_t count = outcome.progress.solutions;
    const std::string solutions = count == 0 ? "no solution" : counted(count, "solution");
    switch (outcome.status) {
        case Status::found:
            return "found " + solutions;
        case Status::exhausted:
            return "no solution in the range";
        case Status::time_limit:
            return "time limit reached with " + solutions;
        default:
            return "stopped with " + solutions;
    }
}

}  // namespace

std::string best_in_words(const Attempt& best, bool by_zero_bytes) {
    if (best.hash.size() == 0) {
        return "at index " + to_decimal(best.hit.index);
    }
    const bool is_text = is_utf8(best.nonce) && printable(best.nonce) == best.nonce;
    return fmt::format("{} at index {}, with {}; nonce {}", best.hash.hex(), to_decimal(best.hit.index),
                       by_zero_bytes ? counted(best.hash.zero_bytes(), "zero byte")
                                     : counted(best.hash.leading_zero_bits(), "zero bit"),
                       is_text ? best.nonce : to_hex(best.nonce) + " in hex");
}

void log_summary(const Outcome& outcome, const Job& job) {
    const bool many_messages = job.messages.prefixes.size() > 1;
    const Progress& progress = outcome.progress;
    const auto hashes = static_cast<double>(progress.hashes_this_run);
    std::string work = fmt::format("{}: tried {} nonces in {}", ending_in_words(outcome),
                                   amount_in_words(hashes), format_duration(progress.elapsed));
    if (progress.hashes != progress.hashes_this_run) {
        work += fmt::format("; {} with earlier runs", amount_in_words(static_cast<double>(progress.hashes)));
    }
    log(Severity::info, work);
    if (progress.proof.hashes > 0) {
        log(Severity::info,
            fmt::format("{} hashes a second, on {}", amount_in_words(per_second(hashes, progress)),
                        hardware_used(progress)));
    }
    if (progress.proof.hashes > 0 && progress.elapsed >= kLeastTimeToConfirm) {
        const ProvedRate proved = proved_rate(progress.proof, progress.elapsed);
        log(Severity::info, "spot checks of the work confirm " + format_rate_range(proved.low, proved.high));
    }
    if (progress.nearest && outcome.status != Status::found && !many_messages) {
        log(Severity::info, "best hash so far: " +
                                best_in_words(*progress.nearest, job.target.demands().counts_zero_bytes()));
    }
}

}  // namespace noncegrid::cli
