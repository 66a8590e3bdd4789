// The `header` puzzle: an 80-byte Bitcoin block header under double SHA-256.
#pragma once

#include "puzzles/puzzle.hpp"

namespace noncegrid {

inline constexpr std::size_t kHeaderBytes = 80;
inline constexpr std::size_t kHeaderTimeOffset = 68;
inline constexpr std::size_t kHeaderBitsOffset = 72;
inline constexpr std::size_t kHeaderNonceOffset = 76;

/// The bits of the version that BIP 320 leaves to miners.
inline constexpr std::uint32_t kBip320Mask = 0x1fffe000;
/// A node refuses a block whose time is further than this ahead of its clock.
inline constexpr std::uint32_t kMostSecondsAhead = 7200;

/// A header's fields. The two hashes have 32 bytes, in the order of the header: the reverse of how they
/// print.
struct BlockHeader {
    std::uint32_t version = 0;
    Bytes previous = Bytes(32, '\0');
    Bytes merkle_root = Bytes(32, '\0');
    std::uint32_t time = 0;
    /// The target in compact form.
    std::uint32_t bits = 0;
    std::uint32_t nonce = 0;

    static BlockHeader from_bytes(ByteView header);
    Bytes bytes() const;
};

/// Turns a hash as a header stores it into hex as Bitcoin prints it, with the bytes reversed.
std::string printed_hash(ByteView hash);

/// Seconds since 1970, as a header holds them.
std::uint32_t header_time_now();

/// What to vary besides the nonce, whose 2^32 values are too few for a hard target.
struct Rolling {
    /// After the last nonce, add a second and go on from nonce 0.
    bool time = false;
    /// Try every value of the version's bits under `version_mask` with each nonce.
    bool version = false;
    std::uint32_t version_mask = kBip320Mask;

    /// How many headers are tried before the time advances by a second.
    Index per_second() const;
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
