// The `header` puzzle: an 80-byte Bitcoin block header under double SHA-256.
#pragma once

#include <optional>

#include "puzzles/puzzle.hpp"

namespace noncegrid {

inline constexpr std::size_t kHeaderBytes = 80;
inline constexpr std::size_t kHeaderTimeOffset = 68;
inline constexpr std::size_t kHeaderBitsOffset = 72;
inline constexpr std::size_t kHeaderNonceOffset = 76;

struct Rolling {
    /// After the last nonce, add a second and go on from nonce 0.
    bool time = false;
    /// Vary the BIP 320 bits of the version too, faster than the nonce.
    bool version = false;
};

/// Reads 80 bytes of hex.
Bytes parse_header(std::string_view hex);

/// The 32-bit field at `offset`.
std::uint32_t header_field(ByteView header, std::size_t offset);

/// The target in the header's own nBits.
Target header_target(ByteView header);

/// Index 0 is the header as given. A solution's nonce bytes are the whole solved header.
Puzzle header_puzzle(ByteView header, const Target& target, Rolling rolling);

Verdict verify_header(ByteView header, const Target& target);

}  // namespace noncegrid
