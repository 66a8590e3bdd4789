// The options of the `header` puzzle.
#include <fmt/core.h>

#include <utility>

#include "base/numbers.hpp"
#include "puzzles/header.hpp"
#include "search/puzzle_command.hpp"
#include "search/target_options.hpp"

namespace noncegrid {
namespace {

/// Bitcoin's genesis header, up to its nonce.
constexpr std::string_view kExampleHeader =
    "0100000000000000000000000000000000000000000000000000000000000000000000003ba3edfd7a7b12b27ac72c3e67768f61"
    "7fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49ffff001d";

std::pair<Bytes, Target> read_header_and_target(const Arguments& arguments) {
    const std::string& hex = arguments.input("HEX, the 80-byte header,");
    const Bytes header = naming("HEX", [&] { return parse_header(hex); });
    const auto given = read_target(arguments, HashKind::sha256d);
    return {header, given ? *given : header_target(header)};
}

std::uint32_t parse_version_mask(const std::string& text) {
    const Digest number = parse_hex_number(4, text);
    if (number.count_ones() == 0) {
        throw InputError("the mask has no bit to vary");
    }
    return static_cast<std::uint32_t>(read_little_endian(kReversed.of(number).bytes()));
}

/// Warns before a search that is likely to roll the time too far, and at the first solution that did.
void warn_of_late_times(Puzzle& puzzle, const Arguments& arguments, std::uint32_t given, Rolling rolling) {
    const auto warn = [notify = arguments.notify](std::string_view verb, double seconds) {
        notify(
            Severity::warning,
            fmt::format("--roll-time {} the time by {}; a node refuses a block that is more than two hours "
                        "ahead of its clock",
                        verb, format_duration(Seconds(seconds))));
    };
    const double likely = 1 / puzzle.job.target.probability() / static_cast<double>(rolling.per_second());
    if (likely > kMostSecondsAhead && !arguments.has("count") && !arguments.has("time-limit") &&
        !arguments.has("seconds")) {
        warn("is likely to advance", likely);
    }
    puzzle.render = [=, render = puzzle.render, warned = std::make_shared<bool>()](const Solution& solution) {
        const std::uint32_t time = header_field(solution.nonce(), kHeaderTimeOffset);
        const bool is_late = time - given > kMostSecondsAhead || time > header_time_now() + kMostSecondsAhead;
        if (time > given && is_late && !std::exchange(*warned, true)) {
            warn("has advanced", time - given);
        }
        return render(solution);
    };
}

Puzzle make_header(const Arguments& arguments, const std::string& /*memo*/) {
    const auto [header, target] = read_header_and_target(arguments);
    const auto mask = arguments.read("version-mask", parse_version_mask);
    const Rolling rolling{arguments.has("roll-time"), arguments.has("roll-version") || mask,
                          mask.value_or(kBip320Mask)};
    Puzzle puzzle = header_puzzle(header, target, rolling);
    if (rolling.time) {
        warn_of_late_times(puzzle, arguments, header_field(header, kHeaderTimeOffset), rolling);
    }
    return puzzle;
}

Verdict verify_given_header(const Arguments& arguments) {
    const auto [header, target] = read_header_and_target(arguments);
    return verify_header(header, target);
}

}  // namespace

PuzzleCommand header_command() {
    const Input input{"HEX",
                      "The header's 80 bytes in hex. A search starts at its nonce. Unless you give a target, "
                      "its own (the nBits field) applies"};
    const OptionGroup rolling{
        "More to vary than the 32-bit nonce",
        {{"roll-time", "", "After the last nonce, add a second to the time and go on from nonce 0"},
         {"roll-version", "",
          "Also vary the 16 bits of the version that BIP 320 leaves to miners, which is faster"},
         {"version-mask", "HEX", "Vary these bits of the version instead, such as 0000e000"}}};
    return {.name = "header",
            .summary = "The nonce of a Bitcoin block header",
            .input = input,
            .groups = {rolling, search_target_options()},
            .example = std::string(kExampleHeader) + "00002b7c",
            .make = make_header,
            .verify_input = input,
            .verify_groups = {target_options()},
            .verify_example = std::string(kExampleHeader) + "1dac2b7c",
            .verify = verify_given_header};
}

}  // namespace noncegrid
