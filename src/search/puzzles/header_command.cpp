// The options of the `header` puzzle.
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

Puzzle make_header(const Arguments& arguments, const std::string& /*memo*/) {
    const auto [header, target] = read_header_and_target(arguments);
    return header_puzzle(header, target, {arguments.has("roll-time"), arguments.has("roll-version")});
}

Verdict verify_given_header(const Arguments& arguments) {
    const auto [header, target] = read_header_and_target(arguments);
    return verify_header(header, target);
}

}  // namespace

PuzzleCommand header_command() {
    const Input input{"HEX", "The 80-byte header. Its own nBits is the target unless one is given"};
    const OptionGroup rolling{
        "Rolling",
        {{"roll-time", "", "After the last nonce, add a second and go on from nonce 0"},
         {"roll-version", "", "Vary the BIP 320 version bits too (faster; see the docs)"}}};
    return {.name = "header",
            .summary = "A Bitcoin block header, from its own nonce on",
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
