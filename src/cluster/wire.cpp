#include "cluster/wire.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/numbers.hpp"
#include "cluster/protocol.hpp"

namespace noncegrid::cluster {

constexpr std::size_t kLongestHeader = 1 << 20;

Bytes frame_message(nlohmann::json header, ByteView body) {
    header["version"] = kProtocolVersion;
    return header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).append("\n").append(body);
}

void append_varint(Bytes& body, Index value) {
    for (; value >= 0x80; value >>= 7) {
        body.push_back(static_cast<char>(value | 0x80));
    }
    body.push_back(static_cast<char>(value));
}

MessageReader::MessageReader(ByteView message) {
    const std::size_t end = message.substr(0, kLongestHeader).find('\n');
    if (end == ByteView::npos) {
        throw InputError("it does not start with a header line of at most 1 MiB");
    }
    header_ = parse_shallow_json(message.substr(0, end));
    body_ = message.substr(end + 1);
    if (const auto version = number("version", 0, UINT64_MAX); version != kProtocolVersion) {
        throw VersionMismatch(
            fmt::format("it speaks version {} of the cluster's messages, and this noncegrid "
                        "speaks version {}; run the same release on every machine",
                        version, kProtocolVersion));
    }
}

const nlohmann::json& MessageReader::field(const char* key) const {
    if (!header_.contains(key)) {
        throw InputError(fmt::format("\"{}\" is missing", key));
    }
    return header_[key];
}

std::string MessageReader::text(const char* key, std::size_t longest) const {
    const auto* text = field(key).get_ptr<const std::string*>();
    if (text == nullptr || text->size() > longest) {
        throw InputError(fmt::format("\"{}\" must be a string of at most {} bytes", key, longest));
    }
    return *text;
}

std::uint64_t MessageReader::number(const char* key, std::uint64_t least, std::uint64_t most) const {
    const nlohmann::json& value = field(key);
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() < least ||
        value.get<std::uint64_t>() > most) {
        throw InputError(fmt::format("\"{}\" must be a whole number from {} to {}", key, least, most));
    }
    return value.get<std::uint64_t>();
}

Index MessageReader::index(const char* key) const {
    constexpr std::size_t kIndexDigits = 39;
    const std::string digits = text(key, kIndexDigits);
    return naming(key, [&] { return parse_index(digits); });
}

Index MessageReader::varint() {
    Index value = 0;
    for (unsigned shift = 0; shift < 128 && !body_.empty(); shift += 7) {
        const auto byte = static_cast<std::uint8_t>(body_.front());
        const Index bits = byte & 0x7fU;
        body_.remove_prefix(1);
        if (bits << shift >> shift != bits) {
            break;
        }
        value |= bits << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    throw InputError("a number in the body is cut short or too large");
}

ByteView MessageReader::sized_bytes() {
    const Index size = varint();
    if (size > body_.size()) {
        throw InputError("the body is cut short");
    }
    const ByteView bytes = body_.substr(0, static_cast<std::size_t>(size));
    body_.remove_prefix(bytes.size());
    return bytes;
}

}  // namespace noncegrid::cluster
