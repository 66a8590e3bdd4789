#include "puzzles/genesis.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "puzzles/header.hpp"

namespace noncegrid {
namespace {

constexpr std::uint8_t kOpCheckSig = 0xac;

Bytes genesis_header(const Genesis& genesis, std::uint32_t nonce) {
    return BlockHeader{.version = genesis.version,
                       .merkle_root = double_sha256(genesis_coinbase(genesis)),
                       .time = genesis.time,
                       .bits = genesis.bits,
                       .nonce = nonce}
        .bytes();
}

/// Adds the block's own values to the rendering of its header.
Rendering render_genesis(const Genesis& genesis, const Solution& solution, Rendering rendering) {
    const BlockHeader header = BlockHeader::from_bytes(solution.nonce());
    const std::string merkle_root = printed_hash(header.merkle_root);
    const std::string time = std::to_string(header.time);
    rendering.plain.clear();
    const auto add_row = [&](std::string_view label, const std::string& value) {
        rendering.plain += fmt::format("{}{:<13}{}", rendering.plain.empty() ? "" : "\n", label, value);
    };
    if (!genesis.coinbase) {
        add_row("message", printable(genesis.message));
        add_row("script", to_hex(genesis.output_script));
    }
    add_row("time", time);
    add_row("nonce", std::to_string(header.nonce));
    add_row("bits", fmt::format("{:#010x}", genesis.bits));
    add_row("version", std::to_string(genesis.version));
    if (!genesis.coinbase) {
        add_row("reward", std::to_string(genesis.reward));
    }
    add_row("hash", solution.hash().hex());
    add_row("merkle root", merkle_root);
    add_row("header", to_hex(solution.nonce()));
    add_row("coinbase", to_hex(genesis_coinbase(genesis)));
    rendering.fields.push_back({"merkle_root", merkle_root});
    rendering.fields.push_back({"time", time, true});
    return rendering;
}

}  // namespace

Bytes pay_to_public_key(ByteView key) {
    if (key.size() != 33 && key.size() != 65) {
        throw InputError(fmt::format("a public key has 33 or 65 bytes, not {}", key.size()));
    }
    return script_push(key) + little_endian(kOpCheckSig, 1);
}

Bytes genesis_coinbase(const Genesis& genesis) {
    if (genesis.coinbase) {
        return *genesis.coinbase;
    }
    if (genesis.message.size() > kMaxGenesisMessageBytes) {
        throw InputError(fmt::format(
            "the message has {} bytes; the limit is {}, as nodes refuse a coinbase script over 100",
            genesis.message.size(), kMaxGenesisMessageBytes));
    }
    if (genesis.output_script.size() > kMaxOutputScriptBytes) {
        throw InputError(fmt::format("the output script has {} bytes; the limit is {}",
                                     genesis.output_script.size(), kMaxOutputScriptBytes));
    }
    // Bitcoin Core pushes these two numbers on every chain, whatever the header's bits are.
    const Bytes input_script =
        script_push(little_endian(0x1d00ffff, 4)) + script_push("\x04") + script_push(genesis.message);
    return Coinbase{.script = input_script, .outputs = {{genesis.reward, genesis.output_script}}}.bytes();
}

Puzzle genesis_puzzle(const Genesis& genesis) {
    const Bytes header = genesis_header(genesis, 0);
    Puzzle puzzle = header_puzzle(header, header_target(header), {.time = true});
    puzzle.render = [genesis, render_as_header = puzzle.render](const Solution& solution) {
        return render_genesis(genesis, solution, render_as_header(solution));
    };
    return puzzle;
}

Verdict verify_genesis(const Genesis& genesis, std::uint32_t nonce) {
    const Bytes header = genesis_header(genesis, nonce);
    return verify_header(header, header_target(header));
}

}  // namespace noncegrid
