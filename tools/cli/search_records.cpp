#include "tools/cli/search_records.hpp"

#include <fmt/format.h>

#include "bench/timing.hpp"
#include "tools/cli/log.hpp"

namespace noncegrid::cli {
namespace {

/// A shorter search has too few spot checks for their estimate to be worth showing.
constexpr Seconds kLeastTimeToConfirm{1};
constexpr std::array<std::string_view, 4> kStatusNames{"found", "exhausted", "time_limit", "interrupted"};

double per_second(double hashes, const Progress& progress) {
    return progress.elapsed.count() > 0 ? hashes / progress.elapsed.count() : 0;
}

/// The names of the devices that did any of the work, each name once.
template <class NameOf>
std::vector<std::string> names_used(const Progress& progress, NameOf name_of) {
    std::vector<std::string> names;
    for (const DeviceProgress& device : progress.devices) {
        const std::string name = name_of(device);
        if (device.hashes > 0 && std::find(names.begin(), names.end(), name) == names.end()) {
            names.push_back(name);
        }
    }
    return names;
}

std::string engines_used(const Progress& progress) {
    const auto engine = [](const DeviceProgress& device) { return device.engine; };
    return fmt::to_string(fmt::join(names_used(progress, engine), ", "));
}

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

std::string solution_record(const Solution& solution, const Rendering& rendering) {
    Record record("solution");
    record.text("index", to_decimal(solution.index()));
    for (const Field& field : rendering.fields) {
        field.is_json ? record.json(field.name, field.value) : record.text(field.name, field.value);
    }
    return record.text("hash", solution.hash().hex())
        .number("zero_bits", solution.hash().leading_zero_bits())
        .line();
}

std::string best_object(const Attempt& best) {
    Record record;
    record.text("index", to_decimal(best.hit.index));
    if (best.hash.size() > 0) {
        is_utf8(best.nonce) ? record.text("nonce", best.nonce) : record.text("nonce_hex", to_hex(best.nonce));
        record.text("hash", best.hash.hex()).number("zero_bits", best.hash.leading_zero_bits());
    }
    return record.object();
}

std::string best_in_words(const Attempt& best) {
    if (best.hash.size() == 0) {
        return "at index " + to_decimal(best.hit.index);
    }
    const bool is_text = is_utf8(best.nonce) && printable(best.nonce) == best.nonce;
    return fmt::format("{} at index {}, with {} zero bits; nonce {}", best.hash.hex(),
                       to_decimal(best.hit.index), best.hash.leading_zero_bits(),
                       is_text ? best.nonce : to_hex(best.nonce) + " in hex");
}

void add_progress_fields(Record& record, const Progress& progress) {
    const Proof& proof = progress.proof;
    record.json("solutions", std::to_string(progress.solutions))
        .text("hashes", to_decimal(progress.hashes))
        .number("seconds", progress.elapsed.count())
        .number("hashes_per_second", per_second(static_cast<double>(progress.hashes_this_run), progress))
        .number("proved_hashes_per_second", per_second(proof.hashes, progress))
        .json("proved_interval",
              fmt::format("[{},{}]", per_second(std::max(0.0, proof.hashes - proof.margin()), progress),
                          per_second(proof.hashes + proof.margin(), progress)));
    if (progress.nearest) {
        record.json("best", best_object(*progress.nearest));
    }
    std::vector<std::string> devices;
    for (const DeviceProgress& device : progress.devices) {
        Record entry;
        entry.text("name", device.device)
            .text("engine", device.engine)
            .text("hashes", to_decimal(device.hashes))
            .number("hashes_per_second", device.rate);
        devices.push_back(entry.object());
    }
    record.json("devices", fmt::format("[{}]", fmt::join(devices, ",")));
}

std::string summary_record(const Outcome& outcome, std::string_view backend) {
    // A search that a failure ended was cut short too; its exit status tells the two apart.
    const Status status = outcome.status == Status::failed ? Status::interrupted : outcome.status;
    Record record("summary");
    record.text("status", kStatusNames[static_cast<std::size_t>(status)]);
    add_progress_fields(record, outcome.progress);
    record.text("backend", backend).text("engine", engines_used(outcome.progress));
    return record.flag("lower_may_exist", outcome.provisional)
        .flag("coverage_in_doubt", outcome.coverage_in_doubt)
        .line();
}

void log_summary(const Outcome& outcome, bool many_messages) {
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
        log(Severity::info, "best hash so far: " + best_in_words(*progress.nearest));
    }
}

}  // namespace noncegrid::cli
