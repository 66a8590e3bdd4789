// The options of the `genesis` puzzle.
#include <fmt/format.h>

#include <limits>

#include "puzzles/genesis.hpp"
#include "puzzles/header.hpp"
#include "search/puzzle_command.hpp"

namespace noncegrid {
namespace {

std::optional<std::uint32_t> read_header_field(const Arguments& arguments, const std::string& name) {
    const auto number = arguments.number(name, 0, std::numeric_limits<std::uint32_t>::max());
    return number ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
}

std::uint32_t parse_usable_bits(const std::string& text) {
    const std::uint32_t bits = parse_compact_bits(text);
    // This throws for a target that is zero, negative or too large.
    expand_compact_bits(bits);
    return bits;
}

Bytes read_output_script(const Arguments& arguments) {
    arguments.allow_one_of({"pubkey", "script"});
    const auto pay_to_key = [](const std::string& hex) { return pay_to_public_key(parse_hex(hex)); };
    return *(arguments.has("pubkey") ? arguments.read("pubkey", pay_to_key)
                                     : arguments.read("script", parse_hex));
}

Bytes parse_whole_coinbase(const std::string& hex) {
    Bytes coinbase = parse_hex(hex);
    if (coinbase.empty()) {
        throw InputError("the transaction is empty");
    }
    return coinbase;
}

/// Names all the missing options at once, so that the user needs only one more try.
void require_genesis_options(const Arguments& arguments, bool needs_nonce) {
    std::vector<std::string> missing;
    const auto need = [&](const char* option, bool is_met) {
        if (!is_met) {
            missing.emplace_back(option);
        }
    };
    const bool whole = arguments.has("coinbase");
    need("--message", whole || arguments.has("message"));
    need("--time", arguments.has("time"));
    need("--bits", arguments.has("bits"));
    need("--nonce", !needs_nonce || arguments.has("nonce"));
    need("--pubkey or --script", whole || arguments.has("pubkey") || arguments.has("script"));
    if (missing.size() == 1) {
        throw InputError(missing[0] + " is required");
    }
    if (!missing.empty()) {
        throw InputError(fmt::format("these are required: {}", fmt::join(missing, ", ")));
    }
}

Genesis read_genesis(const Arguments& arguments, bool needs_nonce) {
    for (const char* part : {"message", "pubkey", "script", "reward"}) {
        arguments.allow_one_of({"coinbase", part});
    }
    require_genesis_options(arguments, needs_nonce);
    Genesis genesis{.time = *read_header_field(arguments, "time"),
                    .bits = *arguments.read("bits", parse_usable_bits),
                    .coinbase = arguments.read("coinbase", parse_whole_coinbase)};
    genesis.version = read_header_field(arguments, "version").value_or(genesis.version);
    if (!genesis.coinbase) {
        genesis.message = *arguments.text("message");
        genesis.output_script = read_output_script(arguments);
        genesis.reward =
            arguments.number("reward", 0, std::numeric_limits<std::int64_t>::max()).value_or(genesis.reward);
    }
    return genesis;
}

Puzzle make_genesis(const Arguments& arguments, const std::string& /*memo*/) {
    const Genesis genesis = read_genesis(arguments, false);
    if (genesis.time > header_time_now() + kMostSecondsAhead) {
        arguments.notify(Severity::warning,
                         "--time is more than two hours from now; a node refuses such a block until then");
    }
    return genesis_puzzle(genesis);
}

Verdict verify_given_genesis(const Arguments& arguments) {
    const Genesis genesis = read_genesis(arguments, true);
    return verify_genesis(genesis, *read_header_field(arguments, "nonce"));
}

}  // namespace

PuzzleCommand genesis_command() {
    const OptionGroup block{
        "Block",
        {{"message", "S", "The text in the block's only transaction, the coinbase: up to 91 bytes"},
         {"time", "N", "The block's time, in seconds since 1970"},
         {"bits", "HEX", "The target in Bitcoin's compact form (nBits), such as 1d00ffff"},
         {"pubkey", "HEX", "The public key that the reward is paid to: 33 or 65 bytes", "output"},
         {"script", "HEX", "The output script that the reward is paid to, in place of --pubkey", "output"},
         {"version", "N", "The block's version (default 1)"},
         {"reward", "SATOSHIS", "The reward (default 5000000000, which is 50 coins)"},
         {"coinbase",
          "HEX",
          "The whole transaction, in place of --message, --pubkey, --script and --reward",
          "output",
          {"message", "reward"}}}};
    const std::string example = "--message Hello --time 1750000000 --bits 1f00ffff --script 51";
    return {.name = "genesis",
            .summary = "The first block of a new chain, as Bitcoin Core builds it",
            .groups = {block},
            .example = example,
            .make = make_genesis,
            .verify_groups = {block, {"Nonce", {{"nonce", "N", "The nonce to check"}}}},
            .verify_example = example + " --nonce 32803",
            .verify = verify_given_genesis};
}

}  // namespace noncegrid
