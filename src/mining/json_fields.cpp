#include "mining/json_fields.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"

namespace noncegrid::mining {
namespace {

const Json& json_null() {
    static const Json null;
    return null;
}

}  // namespace

JsonField JsonField::operator[](const char* key) const {
    const auto found = value_.find(key);
    return {found == value_.end() ? json_null() : *found, key};
}

JsonField JsonField::at(std::size_t place, std::string name) const {
    return {value_.is_array() && place < value_.size() ? value_[place] : json_null(), std::move(name)};
}

void JsonField::refuse(std::string_view wanted) const {
    throw InputError(*this ? fmt::format("'{}' is not {}", name_, wanted)
                           : fmt::format("'{}' is missing", name_));
}

const std::string& JsonField::text(std::size_t most_bytes) const {
    if (!value_.is_string() || value_.get_ref<const std::string&>().size() > most_bytes) {
        refuse(fmt::format("a text of at most {} bytes", most_bytes));
    }
    return value_.get_ref<const std::string&>();
}

std::uint64_t JsonField::number(std::uint64_t most) const {
    if (!value_.is_number_unsigned() || value_.get<std::uint64_t>() > most) {
        refuse(fmt::format("a whole number from 0 to {}", most));
    }
    return value_.get<std::uint64_t>();
}

Bytes JsonField::hex(std::size_t least_bytes, std::size_t most_bytes) const {
    const std::string* digits = value_.get_ptr<const std::string*>();
    if (digits == nullptr || digits->size() % 2 != 0 || digits->size() < 2 * least_bytes ||
        digits->size() > 2 * most_bytes ||
        !std::all_of(digits->begin(), digits->end(), [](unsigned char c) { return std::isxdigit(c) != 0; })) {
        refuse(least_bytes == most_bytes ? fmt::format("{} bytes in hex", most_bytes)
                                         : fmt::format("{} to {} bytes in hex", least_bytes, most_bytes));
    }
    return digits->empty() ? Bytes() : parse_hex(*digits);
}

std::uint32_t JsonField::hex32() const {
    const Bytes bytes = hex(4, 4);
    return static_cast<std::uint32_t>(read_little_endian(Bytes(bytes.rbegin(), bytes.rend())));
}

Bytes JsonField::printed_hash() const {
    const Bytes bytes = hex(32, 32);
    return {bytes.rbegin(), bytes.rend()};
}

std::vector<JsonField> JsonField::items(std::size_t most) const {
    if (!value_.is_array() || value_.size() > most) {
        refuse(fmt::format("a list of at most {}", most));
    }
    std::vector<JsonField> items;
    for (const Json& item : value_) {
        items.emplace_back(item, name_);
    }
    return items;
}

Json parse_json_object(std::string_view text) {
    try {
        if (Json value = parse_shallow_json(text); value.is_object()) {
            return value;
        }
    } catch (const InputError&) {
        // The parser's message is dropped, because it quotes the text.
    }
    throw InputError("the text is not one JSON object");
}

std::string json_line(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace noncegrid::mining
