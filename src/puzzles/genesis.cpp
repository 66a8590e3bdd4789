#include "puzzles/genesis.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "puzzles/header.hpp"

namespace noncegrid {
namespace {

constexpr std::size_t kHashBytes = 32;
constexpr std::size_t kMerkleRootOffset = 36;
constexpr std::uint8_t kOpPushData1 = 0x4c;
constexpr std::uint8_t kOpCheckSig = 0xac;

/// The script operation that pushes `data`, of at most 255 bytes.
Bytes script_push(ByteView data) {
    const Bytes opcode = data.size() < kOpPushData1 ? Bytes() : little_endian(kOpPushData1, 1);
    return opcode + little_endian(data.size(), 1) + Bytes(data);
}

/// `data`, of less than 64 KiB, after its length as a CompactSize.
Bytes with_compact_size(ByteView data) {
    const Bytes size =
        data.size() < 0xfd ? little_endian(data.size(), 1) : "\xfd" + little_endian(data.size(), 2);
    return size + Bytes(data);
}

Bytes genesis_header(const Genesis& genesis, std::uint32_t nonce) {
    const Digest merkle_root = openssl_hash(HashKind::sha256d, genesis_coinbase(genesis));
    return little_endian(genesis.version, 4) + Bytes(kHashBytes, '\0') + Bytes(merkle_root.bytes()) +
           little_endian(genesis.time, 4) + little_endian(genesis.bits, 4) + little_endian(nonce, 4);
}

/// Adds the block's own values to the rendering of its header.
Rendering render_genesis(const Genesis& genesis, const Solution& solution, Rendering rendering) {
    const ByteView header = solution.nonce();
    const std::string merkle_root = kReversed.of(Digest(header.substr(kMerkleRootOffset, kHashBytes))).hex();
    const std::string time = std::to_string(header_field(header, kHeaderTimeOffset));
    const std::pair<std::string_view, std::string> rows[] = {
        {"message", printable(genesis.message)},
        {"script", to_hex(genesis.output_script)},
        {"time", time},
        {"nonce", std::to_string(header_field(header, kHeaderNonceOffset))},
        {"bits", fmt::format("{:#010x}", genesis.bits)},
        {"version", std::to_string(genesis.version)},
        {"reward", std::to_string(genesis.reward)},
        {"hash", solution.hash().hex()},
        {"merkle root", merkle_root},
        {"header", to_hex(header)},
        {"coinbase", to_hex(genesis_coinbase(genesis))},
    };
    rendering.plain.clear();
    for (const auto& [label, value] : rows) {
        rendering.plain += fmt::format("{}{:<13}{}", rendering.plain.empty() ? "" : "\n", label, value);
    }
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
    const Bytes no_outpoint = Bytes(kHashBytes, '\0') + little_endian(0xffffffff, 4);
    const Bytes final_sequence = little_endian(0xffffffff, 4);
    const Bytes input = no_outpoint + with_compact_size(input_script) + final_sequence;
    const Bytes output = little_endian(genesis.reward, 8) + with_compact_size(genesis.output_script);

    const Bytes transaction_version = little_endian(1, 4);
    const Bytes count_of_one = little_endian(1, 1);
    const Bytes lock_time = little_endian(0, 4);
    return transaction_version + count_of_one + input + count_of_one + output + lock_time;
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
