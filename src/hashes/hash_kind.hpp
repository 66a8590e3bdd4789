// The hashes that noncegrid searches, and their sizes.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace noncegrid {

enum class HashKind { sha256, sha256d, sha1, sha512 };

inline constexpr std::array kHashKinds{HashKind::sha256, HashKind::sha256d, HashKind::sha1, HashKind::sha512};

/// Every one of them takes blocks of 16 big-endian words, and ends its padding with a length of two words.
inline constexpr std::size_t kBlockWords = 16;

struct HashTraits {
    std::string_view name;
    std::size_t word_bytes;
    std::size_t state_words;
    std::size_t rounds;
    /// The time for one block, relative to SHA-256. It sizes work before a rate has been measured.
    double block_cost;

    constexpr std::size_t block_bytes() const { return kBlockWords * word_bytes; }
    constexpr std::size_t digest_bytes() const { return state_words * word_bytes; }
    constexpr std::size_t padded_blocks(std::size_t message_bytes) const {
        return (message_bytes + 2 * word_bytes) / block_bytes() + 1;
    }
};

constexpr HashTraits traits(HashKind kind) {
    constexpr std::array<HashTraits, 4> all{{{"sha256", 4, 8, 64, 1},
                                             {"sha256d", 4, 8, 64, 1},
                                             {"sha1", 4, 5, 80, 0.5},
                                             {"sha512", 8, 8, 80, 3}}};
    return all[static_cast<std::size_t>(kind)];
}

/// Reads a name in any case, with or without a hyphen.
HashKind parse_hash_kind(std::string_view name);

}  // namespace noncegrid
