// Hashing on the host, one block at a time: for midstates, constant schedules and known answers.
#pragma once

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "hashes/hash_kind.hpp"
#include "job/digest.hpp"

namespace noncegrid {

/// Holds a word of any hash; 32-bit words use the low half.
using WideWord = std::uint64_t;
using HashState = std::array<WideWord, 8>;
using Block = std::array<WideWord, kBlockWords>;

/// Words at their real size, as devices and engines read them.
using PackedWords = std::variant<std::vector<std::uint32_t>, std::vector<std::uint64_t>>;

HashState starting_state(HashKind hash);
/// Big-endian words from `bytes`, which holds at most one block; the rest are zero.
Block read_block(HashKind hash, ByteView bytes);
/// `blocks` holds whole blocks.
void absorb(HashKind hash, HashState& state, ByteView blocks);
/// What follows a message of this size to fill its last block.
Bytes padding(HashKind hash, std::size_t message_bytes);
/// W + K for every round of each of the whole `blocks`.
PackedWords round_inputs(HashKind hash, ByteView blocks);
/// The digest for the state after the last block; double SHA-256 hashes once more.
Digest finish_hash(HashKind hash, const HashState& state);

Digest plain_hash(HashKind hash, ByteView message);

}  // namespace noncegrid
