// Raw bytes, their hex form, and safe ways to show them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace noncegrid {

/// Any bytes, zeros included; not necessarily text.
using Bytes = std::string;
using ByteView = std::string_view;

/// What some editors put at the start of a UTF-8 file.
inline constexpr ByteView kByteOrderMark = "\xef\xbb\xbf";

/// Each byte's two hex digits, in lower case.
extern const std::array<std::array<char, 2>, 256> kHexPairOf;

std::string to_hex(ByteView bytes);

/// Drops white space around `text`.
std::string_view trim(std::string_view text);

/// Only the letters of ASCII change.
std::string lower_case(std::string_view text);

/// The items between commas, trimmed. Empty ones are kept.
std::vector<std::string> split_list(std::string_view list);

/// "a (the default), b or c"
std::string list_choices(const std::vector<std::string>& names, bool first_is_default = true);

/// The digits of a hex argument in lower case, without white space, a BOM or `0x`. Characters in
/// `also_allowed` pass through; any other is an InputError.
std::string hex_digits(std::string_view text, std::string_view also_allowed = {});

/// The value of one lower-case hex digit.
constexpr unsigned hex_value(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

/// Reads whole bytes, as `hex_digits` accepts them.
Bytes parse_hex(std::string_view text);

bool is_utf8(ByteView bytes);

/// `text` with control characters, invisible characters and invalid UTF-8 written as \xNN. It then can't send
/// a terminal commands, break a line or reverse the direction of the text.
std::string printable(ByteView text);

/// A user's value for an error message: printable, in quotes, and cut short if long.
std::string quote(ByteView text);

/// The low `size` bytes of `value`, least significant first.
Bytes little_endian(std::uint64_t value, std::size_t size);
std::uint64_t read_little_endian(ByteView bytes);

}  // namespace noncegrid
