// Some puzzles accept a nonce of any length. This chooses the length, and the order in which the nonce's
// bytes count, that hash fastest.
#pragma once

#include "hashes/hash_kind.hpp"
#include "job/nonce_space.hpp"

namespace noncegrid {

/// The nonces that a puzzle allows. Lengths are in bytes.
struct FreeLength {
    Alphabet alphabet;
    std::size_t shortest = 1;
    std::size_t longest = 128;
};

/// The fastest space that holds 2^64 nonces; if none does, that of the longest nonces. The choice does not
/// depend on the hardware, so every machine finds the same solutions.
NonceSpace fastest_space(HashKind hash, const FreeLength& free, std::size_t prefix_bytes,
                         std::size_t suffix_bytes);

}  // namespace noncegrid
