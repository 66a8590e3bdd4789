// One step of a chain of hashes.
#pragma once

#include <compare>
#include <cstddef>

#include "base/bytes.hpp"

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

}  // namespace noncegrid
