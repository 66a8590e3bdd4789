// One step of a chain of hashes.
#pragma once

#include <compare>
#include <cstddef>
#include <vector>

#include "hashes/hash_kind.hpp"

namespace noncegrid {

/// Part of a digest is put between two constant texts, and that message is hashed with the same hash. With
/// its padding it must fit one block. Double SHA-256 is SHA-256 with the link {"", 0, 32, ""}.
struct Link {
    Bytes before;
    std::size_t offset = 0;
    std::size_t length = 0;
    Bytes after;

    std::size_t message_bytes() const { return before.size() + length + after.size(); }
    Bytes message(ByteView digest) const { return before + Bytes(digest.substr(offset, length)) + after; }

    friend auto operator<=>(const Link&, const Link&) = default;
};

/// The links that a row of the table has by itself: one for a hash that is taken twice.
inline std::vector<Link> own_links(HashKind hash) {
    return std::vector<Link>(traits(hash).twice ? 1 : 0, {"", 0, traits(hash).digest_bytes(), ""});
}

/// A link as the code that computes it needs it.
struct LinkBlock {
    /// Bytes `offset` to `offset + length` of the digest go to byte `at` of the block.
    std::size_t at;
    std::size_t offset;
    std::size_t length;
    /// The padded message, with zeros in their place.
    Block words;
};

}  // namespace noncegrid
