// The options of the `genesis` puzzle.
#include <limits>

#include "puzzles/genesis.hpp"
#include "search/puzzle_command.hpp"

namespace noncegrid {
namespace {

std::optional<std::uint32_t> read_header_field(const Arguments& arguments, const std::string& name) {
    const auto number = arguments.number(name, 0, std::numeric_limits<std::uint32_t>::max());
    return number ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
}

std::uint32_t parse_usable_bits(const std::string& text) {
    const std::uint32_t bits = parse_compact_bits(text);
    expand_compact_bits(bits);
    return bits;
}

Bytes read_output_script(const Arguments& arguments) {
    arguments.allow_one_of({"pubkey", "script"});
    const auto pay_to_key = [](const std::string& hex) { return pay_to_public_key(parse_hex(hex)); };
    const auto script =
        arguments.has("pubkey") ? arguments.read("pubkey", pay_to_key) : arguments.read("script", parse_hex);
    if (!script) {
        throw InputError("--pubkey or --script is required, for the coinbase's output");
    }
    return *script;
}

Genesis read_genesis(const Arguments& arguments) {
    for (const char* name : {"message", "time", "bits"}) {
        arguments.require(name);
    }
    Genesis genesis{*arguments.text("message"), read_output_script(arguments),
                    *read_header_field(arguments, "time"), *arguments.read("bits", parse_usable_bits)};
    genesis.version = read_header_field(arguments, "version").value_or(genesis.version);
    genesis.reward =
        arguments.number("reward", 0, std::numeric_limits<std::int64_t>::max()).value_or(genesis.reward);
    return genesis;
}

Puzzle make_genesis(const Arguments& arguments, const std::string& /*memo*/) {
    return genesis_puzzle(read_genesis(arguments));
}

Verdict verify_given_genesis(const Arguments& arguments) {
    const Genesis genesis = read_genesis(arguments);
    arguments.require("nonce");
    return verify_genesis(genesis, *read_header_field(arguments, "nonce"));
}

}  // namespace

PuzzleCommand genesis_command() {
    const OptionGroup block{"Block",
                            {{"message", "S", "The text in the coinbase: up to 91 bytes"},
                             {"time", "N", "Seconds since 1970"},
                             {"bits", "HEX", "The target in compact form, such as 1d00ffff"},
                             {"pubkey", "HEX", "The key that the output pays to: 33 or 65 bytes", "output"},
                             {"script", "HEX", "The whole output script instead", "output"},
                             {"version", "N", "The block's version (default 1)"},
                             {"reward", "SATOSHIS", "The output's value (default 5000000000)"}}};
    const std::string example = "--message Hello --time 1800000000 --bits 1f00ffff --script 51";
    return {.name = "genesis",
            .summary = "The first block of a new chain, as Bitcoin Core builds it",
            .groups = {block},
            .example = example,
            .make = make_genesis,
            .verify_groups = {block, {"Nonce", {{"nonce", "N", "The nonce to check"}}}},
            .verify_example = example + " --nonce 257000",
            .verify = verify_given_genesis};
}

}  // namespace noncegrid
