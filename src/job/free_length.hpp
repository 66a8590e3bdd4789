// Chooses the length and layout of a nonce, where the puzzle leaves them free.
#pragma once

#include "hashes/hash_kind.hpp"
#include "job/nonce_space.hpp"

namespace noncegrid {

struct FreeLength {
    Alphabet alphabet;
    std::size_t shortest = 1;
    std::size_t longest = 128;
};

/// The fastest space that holds 2^64 nonces, or else the longest. It depends on its arguments alone.
NonceSpace fastest_space(HashKind hash, const FreeLength& free, std::size_t prefix_bytes,
                         std::size_t suffix_bytes);

}  // namespace noncegrid
