// A job may chain its hash: hash the message, and then hash a short message made from that digest. Each such
// further hash is a link.
#pragma once

#include <compare>
#include <cstddef>
#include <vector>

#include "hashes/hash_kind.hpp"

namespace noncegrid {

/// The link's message is `before`, then `length` bytes of the last digest from `offset` on, then `after`. It
/// is hashed with the job's own hash, and with its padding must fit one block. Double SHA-256 is SHA-256 with
/// the link {"", 0, 32, ""}.
struct Link {
    Bytes before;
    std::size_t offset = 0;
    std::size_t length = 0;
    Bytes after;

    std::size_t message_bytes() const { return before.size() + length + after.size(); }
    Bytes message(ByteView digest) const { return before + Bytes(digest.substr(offset, length)) + after; }

    friend auto operator<=>(const Link&, const Link&) = default;
};

/// The links that are part of the hash itself: one for double SHA-256, and none for a hash that is taken
/// once.
inline std::vector<Link> own_links(HashKind hash) {
    return std::vector<Link>(traits(hash).twice ? 1 : 0, {"", 0, traits(hash).digest_bytes(), ""});
}

/// A link laid out as a block, ready for the digest to be put in.
struct LinkBlock {
    /// `length` bytes of the digest, from `offset` on, go to the block from its byte `at` on.
    std::size_t at;
    std::size_t offset;
    std::size_t length;
    /// The padded message, with zeros where the digest's bytes go.
    Block words;
};

}  // namespace noncegrid
