// Reads values out of JSON from a server or a file. Each reader throws an InputError that names a bad value
// but never quotes it, since it may hold anything, even a password.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "base/bytes.hpp"

namespace noncegrid::mining {

using Json = nlohmann::json;

/// A reference to a JSON value, with the name that error messages use for it.
class JsonField {
public:
    JsonField(const Json& value, std::string name) : value_(value), name_(std::move(name)) {}

    /// A member of an object, or an item of a list. One that is missing is null.
    JsonField operator[](const char* key) const;
    JsonField at(std::size_t place, std::string name) const;

    const Json& json() const { return value_; }
    /// Whether it is there, and not null.
    explicit operator bool() const { return !value_.is_null(); }
    bool is_true() const { return value_.is_boolean() && value_.get<bool>(); }

    const std::string& text(std::size_t most_bytes) const;
    std::uint64_t number(std::uint64_t most) const;
    std::uint32_t number32() const { return static_cast<std::uint32_t>(number(0xffffffff)); }
    Bytes hex(std::size_t least_bytes, std::size_t most_bytes) const;
    /// Eight hex digits, most significant first.
    std::uint32_t hex32() const;
    /// Reads a hash as Bitcoin prints it, and reverses it into a header's byte order.
    Bytes printed_hash() const;
    std::vector<JsonField> items(std::size_t most) const;

    /// Throws "'NAME' is not WANTED", or "'NAME' is missing".
    [[noreturn]] void refuse(std::string_view wanted) const;

private:
    const Json& value_;
    std::string name_;
};

/// Throws InputError unless `text` is a JSON object.
Json parse_json_object(std::string_view text);

/// One line, without its end. Bytes that are not UTF-8 become the replacement character.
std::string json_line(const Json& value);

}  // namespace noncegrid::mining
