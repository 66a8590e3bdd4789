// The `genesis` puzzle: the first block of a chain, built as Bitcoin Core's CreateGenesisBlock builds it.
#pragma once

#include <optional>

#include "puzzles/coinbase.hpp"
#include "puzzles/puzzle.hpp"

namespace noncegrid {

/// A coinbase's script holds 100 bytes. Two fixed numbers take 7 of them, and a long message's length 2.
inline constexpr std::size_t kMaxGenesisMessageBytes = 91;

struct Genesis {
    Bytes message;
    Bytes output_script;
    std::uint32_t time = 0;
    /// The target in compact form.
    std::uint32_t bits = 0;
    std::uint32_t version = 1;
    std::uint64_t reward = 5'000'000'000;
    /// If set, the whole transaction, in any layout. The message, the script and the reward are then unused.
    std::optional<Bytes> coinbase;
};

/// The script that pays to a key of 33 or 65 bytes. The key need not lie on the curve; testnet4's does not.
Bytes pay_to_public_key(ByteView key);

/// The block's only transaction. Throws InputError if the message or the script is too long.
Bytes genesis_coinbase(const Genesis& genesis);

/// Counts from nonce 0. When the nonces run out, it adds a second to the time and starts again.
Puzzle genesis_puzzle(const Genesis& genesis);

Verdict verify_genesis(const Genesis& genesis, std::uint32_t nonce);

}  // namespace noncegrid
