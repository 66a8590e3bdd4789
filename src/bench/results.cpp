#include "bench/results.hpp"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/numbers.hpp"
#include "cpu/engines.hpp"

namespace noncegrid {
namespace {

constexpr std::array<std::string_view, 5> kExperimentNames{"search", "layouts", "ladder", "sweep", "tune"};
constexpr std::array<std::string_view, 4> kStatusNames{"measured", "checked", "refused", "left_out"};
constexpr std::size_t kLargestResultsFile = 16 << 20;
/// Far above any rate or count, and low enough for arithmetic on it to stay finite.
constexpr double kLargestFigure = 1e18;

std::string cpu_model() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) {
            return std::string(trim(std::string_view(line).substr(line.find(':') + 1)));
        }
    }
    return "unknown processor";
}

void write_spread(nlohmann::ordered_json& into, const Spread& spread) {
    into["hashes_per_second"] = spread.median;
    into["quartiles"] = {spread.lower_quartile, spread.upper_quartile};
    into["samples"] = spread.samples;
}

/// The fields of one saved object. Each is checked as it is read; fields of later releases are passed over.
class SavedFields {
public:
    SavedFields(const nlohmann::json& object, std::string path) : object_(object), path_(std::move(path)) {}

    bool has(const char* key) const { return object_.contains(key); }

    SavedFields object(const char* key) const {
        require(at(key).is_object(), key, "an object");
        return {at(key), path_ + key + "."};
    }

    std::string text(const char* key) const {
        require(at(key).is_string(), key, "a string");
        return at(key).get<std::string>();
    }
    std::string text_or_empty(const char* key) const { return has(key) ? text(key) : ""; }

    double figure(const char* key) const { return figure_in(at(key), key); }
    std::uint64_t count(const char* key) const { return count_in(at(key), key, 0, std::uint64_t{1} << 53); }

    std::pair<double, double> interval(const char* key) const {
        require(at(key).is_array() && at(key).size() == 2, key, "two numbers");
        const std::pair ends{figure_in(at(key)[0], key), figure_in(at(key)[1], key)};
        require(ends.first <= ends.second, key, "in ascending order");
        return ends;
    }

    std::array<std::uint32_t, 3> shape(const char* key) const {
        require(at(key).is_array() && at(key).size() == 3, key, "three numbers");
        std::array<std::uint32_t, 3> sides{};
        for (std::size_t i = 0; i < sides.size(); ++i) {
            sides[i] = static_cast<std::uint32_t>(count_in(at(key)[i], key, 1, 1 << 20));
        }
        return sides;
    }

    template <class Enum, std::size_t N>
    Enum one_of(const char* key, const std::array<std::string_view, N>& names) const {
        const auto found = std::find(names.begin(), names.end(), text(key));
        if (found == names.end()) {
            throw InputError(fmt::format("unknown {} {}", key, quote(text(key))));
        }
        return static_cast<Enum>(found - names.begin());
    }

    Spread spread() const {
        const double median = figure("hashes_per_second");
        const auto [lower, upper] = interval("quartiles");
        require(lower <= median && median <= upper, "hashes_per_second", "between the quartiles");
        return {median, lower, upper, count("samples")};
    }

private:
    const nlohmann::json& at(const char* key) const {
        if (!has(key)) {
            throw InputError(fmt::format("\"{}{}\" is missing", path_, key));
        }
        return object_[key];
    }

    void require(bool holds, const char* key, std::string_view what) const {
        if (!holds) {
            throw InputError(fmt::format("\"{}{}\" must be {}", path_, key, what));
        }
    }

    double figure_in(const nlohmann::json& value, const char* key) const {
        require(value.is_number() && value.get<double>() >= 0 && value.get<double>() <= kLargestFigure, key,
                "a number from 0 to 1e18");
        return value.get<double>();
    }

    std::uint64_t count_in(const nlohmann::json& value, const char* key, std::uint64_t least,
                           std::uint64_t most) const {
        require(value.is_number_unsigned() && value.get<std::uint64_t>() >= least &&
                    value.get<std::uint64_t>() <= most,
                key, fmt::format("a whole number from {} to {}", least, most));
        return value.get<std::uint64_t>();
    }

    const nlohmann::json& object_;
    std::string path_;
};

BenchMachine read_machine(const SavedFields& saved) {
    BenchMachine machine{.cpu = saved.text("cpu"),
                         .threads = saved.count("threads"),
                         .versions = saved.text("versions"),
                         .date = saved.text("date")};
    if (saved.has("gpu")) {
        machine.gpu = saved.text("gpu");
        machine.multiprocessors = saved.count("multiprocessors");
        machine.gpu_clock_mhz = saved.count("gpu_clock_mhz");
    }
    return machine;
}

BenchResult read_result(std::string_view line) {
    const nlohmann::json object = parse_shallow_json(line);
    const SavedFields saved(object, "");
    if (!saved.has("type") || saved.text("type") != "bench") {
        throw InputError("not a benchmark result; save one with noncegrid bench --json");
    }
    if (saved.count("format") != kResultsFormat) {
        throw InputError(fmt::format("the results have format {}, and this noncegrid reads format {}",
                                     saved.count("format"), kResultsFormat));
    }
    BenchResult result{.experiment = saved.one_of<Experiment>("experiment", kExperimentNames),
                       .name = saved.text("name"),
                       .group = saved.text_or_empty("group"),
                       .backend = saved.text("backend"),
                       .engine = saved.text("engine"),
                       .items = saved.has("items") ? saved.count("items") : 0,
                       .status = saved.one_of<BenchStatus>("status", kStatusNames),
                       .reason = saved.text_or_empty("reason"),
                       .method = saved.text("method")};
    result.machine = read_machine(saved.object("machine"));
    if (saved.has("block")) {
        result.block = saved.shape("block");
    }
    if (result.status == BenchStatus::measured) {
        result.rate = saved.spread();
    }
    if (saved.has("with_copies")) {
        result.with_copies = saved.object("with_copies").spread();
    }
    if (saved.has("proved")) {
        const SavedFields proved = saved.object("proved");
        const auto [low, high] = proved.interval("interval");
        result.proved = {proved.figure("hashes_per_second"), low, high};
    }
    if (saved.has("alu_bound")) {
        const SavedFields bound = saved.object("alu_bound");
        result.bound = {bound.figure("instructions_per_hash"), bound.figure("hashes_per_second")};
    }
    if (saved.has("plain_loop")) {
        const SavedFields loop = saved.object("plain_loop");
        result.plain_loop = {loop.text("library"), loop.count("threads"), loop.figure("hashes_per_second")};
    }
    return result;
}

}  // namespace

std::string_view name_of(Experiment experiment) {
    return kExperimentNames[static_cast<std::size_t>(experiment)];
}

std::string_view name_of(BenchStatus status) {
    return kStatusNames[static_cast<std::size_t>(status)];
}

Spread spread_of(std::vector<double> rates) {
    if (rates.empty()) {
        return {};
    }
    std::sort(rates.begin(), rates.end());
    const auto quartile = [&](std::size_t which) {
        const std::size_t quarters = which * (rates.size() - 1);
        const double below = rates[quarters / 4];
        return below + (rates[(quarters + 3) / 4] - below) * static_cast<double>(quarters % 4) / 4;
    };
    return {quartile(2), quartile(1), quartile(3), rates.size()};
}

BenchMachine describe_host() {
    const std::time_t now = std::time(nullptr);
    std::tm day{};
    gmtime_r(&now, &day);
    return {.cpu = cpu_model(),
            .threads = usable_cpu_threads(),
            .versions = fmt::format("noncegrid {}, OpenSSL {}", NONCEGRID_VERSION,
                                    OpenSSL_version(OPENSSL_VERSION_STRING)),
            .date = fmt::format("{}-{:02}-{:02}", 1900 + day.tm_year, day.tm_mon + 1, day.tm_mday)};
}

BenchResult unmeasured(BenchResult result, BenchStatus status, std::string_view reason) {
    result.status = status;
    result.reason = reason;
    return result;
}

std::string why_unmeasured(const BenchResult& result) {
    if (result.status == BenchStatus::checked) {
        return std::string(kEmulatedReason);
    }
    const std::string_view status =
        result.status == BenchStatus::left_out ? "left out" : name_of(result.status);
    return std::string(status) + (result.reason.empty() ? "" : ": " + result.reason);
}

std::string hardware_in_words(std::string_view backend, std::string_view engine) {
    return backend == "cpu"       ? fmt::format("the CPU (--engine {})", engine)
           : backend == "emulate" ? "the GPU emulator"
           : backend == "cluster" ? "the cluster"
                                  : std::string(engine);
}

std::string time_for_zero_bits(unsigned bits, double rate) {
    return rate > 0 ? format_duration(Seconds(std::exp2(bits) / rate)) : "for ever";
}

std::string to_json_line(const BenchResult& result) {
    nlohmann::ordered_json line;
    line["type"] = "bench";
    line["format"] = kResultsFormat;
    line["experiment"] = name_of(result.experiment);
    line["name"] = result.name;
    if (!result.group.empty()) {
        line["group"] = result.group;
    }
    line["backend"] = result.backend;
    line["engine"] = result.engine;
    if (result.items != 0) {
        line["items"] = result.items;
    }
    if (result.block) {
        line["block"] = *result.block;
    }
    line["status"] = name_of(result.status);
    if (!result.reason.empty()) {
        line["reason"] = result.reason;
    }
    line["hashes_per_second"] = nullptr;
    if (result.status == BenchStatus::measured) {
        write_spread(line, result.rate);
    }
    if (result.with_copies) {
        write_spread(line["with_copies"], *result.with_copies);
    }
    if (result.proved) {
        line["proved"]["hashes_per_second"] = result.proved->rate;
        line["proved"]["interval"] = {result.proved->low, result.proved->high};
    }
    if (result.bound) {
        line["alu_bound"]["instructions_per_hash"] = result.bound->instructions_per_hash;
        line["alu_bound"]["hashes_per_second"] = result.bound->rate;
        line["alu_bound"]["share"] = result.rate.median / result.bound->rate;
    }
    if (result.plain_loop) {
        line["plain_loop"] = {{"library", result.plain_loop->library},
                              {"threads", result.plain_loop->threads},
                              {"hashes_per_second", result.plain_loop->rate}};
    }
    line["method"] = result.method;

    auto& machine = line["machine"];
    machine["cpu"] = result.machine.cpu;
    machine["threads"] = result.machine.threads;
    if (!result.machine.gpu.empty()) {
        machine["gpu"] = result.machine.gpu;
        machine["multiprocessors"] = result.machine.multiprocessors;
        machine["gpu_clock_mhz"] = result.machine.gpu_clock_mhz;
    }
    machine["versions"] = result.machine.versions;
    machine["date"] = result.machine.date;
    return line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<BenchResult> parse_results(std::string_view text) {
    std::vector<BenchResult> results;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        if (!trim(line).empty()) {
            results.push_back(naming(fmt::format("line {}", number), [&] { return read_result(line); }));
        }
    }
    if (results.empty()) {
        throw InputError("there are no results in it; save some with noncegrid bench --json");
    }
    return results;
}

std::vector<BenchResult> read_results(const std::string& path) {
    const std::string text = read_text_file(path, kLargestResultsFile);
    return naming(file_name(path), [&] { return parse_results(text); });
}

}  // namespace noncegrid
