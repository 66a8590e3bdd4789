// The frame of every message: one line of JSON that holds the version, then a binary body if there is one.
#pragma once

#include <nlohmann/json.hpp>

#include "base/bytes.hpp"
#include "base/index.hpp"

namespace noncegrid::cluster {

/// Adds the version to `header`.
Bytes frame_message(nlohmann::json header, ByteView body = {});

/// Unsigned LEB128: seven bits a byte, the lowest first, with the top bit set on all bytes but the last. 300
/// is ac 02.
void append_varint(Bytes& body, Index value);

/// Reads an untrusted message. Every member throws InputError for what is malformed.
class MessageReader {
public:
    /// Throws VersionMismatch for another version. `message` must outlive the reader.
    explicit MessageReader(ByteView message);

    bool has(const char* key) const { return header_.contains(key); }
    const nlohmann::json& field(const char* key) const;
    std::string text(const char* key, std::size_t longest) const;
    std::uint64_t number(const char* key, std::uint64_t least, std::uint64_t most) const;
    /// From a decimal string.
    Index index(const char* key) const;

    bool body_is_read() const { return body_.empty(); }
    Index varint();
    /// A varint length, and that many bytes.
    ByteView sized_bytes();

private:
    nlohmann::json header_;
    ByteView body_;
};

}  // namespace noncegrid::cluster
