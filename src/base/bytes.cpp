#include "base/bytes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.hpp"

namespace noncegrid {
namespace {

/// The length of the well-formed UTF-8 sequence that starts `bytes`, or 0.
std::size_t sequence_length(ByteView bytes) {
    const auto lead = static_cast<std::uint8_t>(bytes[0]);
    if (lead < 0x80) {
        return 1;
    }
    const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || bytes.size() < length) {
        return 0;
    }
    std::uint32_t code = lead & (0x7fU >> length);
    for (const char next : bytes.substr(1, length - 1)) {
        if ((next & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (next & 0x3f);
    }
    const std::uint32_t least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0x80;
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least && code <= 0x10ffff && !surrogate ? length : 0;
}

/// `sequence` is one well-formed character.
bool is_unsafe_to_show(ByteView sequence) {
    // UTF-8 sequences sort in the order of their code points, so they can be compared undecoded.
    constexpr std::array<std::pair<ByteView, ByteView>, 8> ranges{{
        {{"\0", 1}, "\x1f"},
        {"\x7f", "\xc2\x9f"},
        {"\xd8\x9c", "\xd8\x9c"},          // U+061C, a mark of direction
        {"\xe2\x80\x8b", "\xe2\x80\x8b"},  // U+200B, the space without width
        {"\xe2\x80\x8e", "\xe2\x80\x8f"},  // U+200E and U+200F, marks of direction
        {"\xe2\x80\xa8", "\xe2\x80\xae"},  // U+2028 to U+202E: line ends, and overrides of direction
        {"\xe2\x81\xa0", "\xe2\x81\xaf"},  // U+2060 to U+206F: invisible operators, and isolates
        {kByteOrderMark, kByteOrderMark},
    }};
    return std::any_of(ranges.begin(), ranges.end(), [&](const auto& range) {
        return range.first <= sequence && sequence <= range.second;
    });
}

}  // namespace

constexpr std::array<std::array<char, 2>, 256> kHexPairOf = [] {
    std::array<std::array<char, 2>, 256> pairs{};
    for (std::size_t byte = 0; byte < pairs.size(); ++byte) {
        pairs[byte] = {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
    return pairs;
}();

std::string to_hex(ByteView bytes) {
    std::string hex(2 * bytes.size(), '0');
    char* next = hex.data();
    for (const unsigned char byte : bytes) {
        std::memcpy(next, kHexPairOf[byte].data(), 2);
        next += 2;
    }
    return hex;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view white_space = " \t\r\n\v\f";
    const auto first = text.find_first_not_of(white_space);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(white_space) - first + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

std::vector<std::string> split_list(std::string_view list) {
    std::vector<std::string> items;
    for (std::size_t start = 0; start <= list.size();) {
        const std::size_t end = std::min(list.find(',', start), list.size());
        items.emplace_back(trim(list.substr(start, end - start)));
        start = end + 1;
    }
    return items;
}

std::string list_choices(const std::vector<std::string>& names, bool first_is_default) {
    std::string list = names[0] + (first_is_default ? " (the default)" : "");
    for (std::size_t i = 1; i < names.size(); ++i) {
        list.append(i + 1 < names.size() ? ", " : " or ").append(names[i]);
    }
    return list;
}

std::string hex_digits(std::string_view text, std::string_view also_allowed) {
    if (text.starts_with(kByteOrderMark)) {
        text.remove_prefix(kByteOrderMark.size());
    }
    text = trim(text);
    if (text.starts_with("0x") || text.starts_with("0X")) {
        text.remove_prefix(2);
    }
    std::string digits(text);
    for (std::size_t i = 0; i < digits.size(); ++i) {
        char& digit = digits[i];
        if (digit >= 'A' && digit <= 'F') {
            digit = static_cast<char>(digit - 'A' + 'a');
        }
        const bool is_hex = (digit >= '0' && digit <= '9') || (digit >= 'a' && digit <= 'f');
        if (!is_hex && also_allowed.find(digit) == std::string_view::npos) {
            const auto length = std::max<std::size_t>(1, sequence_length(text.substr(i)));
            throw InputError(
                fmt::format("{} at position {} is not a hex digit", quote(text.substr(i, length)), i + 1));
        }
    }
    return digits;
}

Bytes parse_hex(std::string_view text) {
    const std::string digits = hex_digits(text);
    if (digits.size() % 2 != 0) {
        throw InputError(fmt::format("an odd number of hex digits ({}); a byte takes two", digits.size()));
    }
    Bytes bytes(digits.size() / 2, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] = static_cast<char>(hex_value(digits[2 * i]) << 4 | hex_value(digits[2 * i + 1]));
    }
    return bytes;
}

bool is_utf8(ByteView bytes) {
    while (!bytes.empty()) {
        const std::size_t length = sequence_length(bytes);
        if (length == 0) {
            return false;
        }
        bytes.remove_prefix(length);
    }
    return true;
}

std::string printable(ByteView text) {
    std::string shown;
    while (!text.empty()) {
        const auto plain =
            std::find_if(text.begin(), text.end(), [](char byte) { return byte < ' ' || byte > '~'; }) -
            text.begin();
        if (plain > 0) {
            shown += text.substr(0, plain);
            text.remove_prefix(plain);
            continue;
        }
        const std::size_t length = sequence_length(text);
        if (length == 0 || is_unsafe_to_show(text.substr(0, length))) {
            shown += "\\x" + to_hex(text.substr(0, 1));
            text.remove_prefix(1);
        } else {
            shown += text.substr(0, length);
            text.remove_prefix(length);
        }
    }
    return shown;
}

std::string quote(ByteView text) {
    constexpr std::size_t longest = 80;
    return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

Bytes little_endian(std::uint64_t value, std::size_t size) {
    Bytes bytes(size, '\0');
    for (char& byte : bytes) {
        byte = static_cast<char>(value & 0xff);
        value >>= 8;
    }
    return bytes;
}

std::uint64_t read_little_endian(ByteView bytes) {
    std::uint64_t value = 0;
    for (std::size_t i = bytes.size(); i-- > 0;) {
        value = value << 8 | static_cast<std::uint8_t>(bytes[i]);
    }
    return value;
}

}  // namespace noncegrid
