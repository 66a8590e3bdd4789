#include "puzzles/header.hpp"

#include <fmt/core.h>

#include <bit>

#include "base/error.hpp"

namespace noncegrid {
namespace {

constexpr std::uint32_t kVersionRollingMask = 0x1fffe000;

void add_little_endian_slots(Pattern& pattern, std::size_t offset) {
    const Alphabet bytes = Alphabet::all_bytes();
    for (std::size_t i = 4; i-- > 0;) {
        pattern.slots.push_back({offset + i, bytes});
    }
}

/// The digit is XORed into the bits, so that digit 0 leaves the version as given.
void add_version_slots(Pattern& pattern) {
    for (std::size_t i = 4; i-- > 0;) {
        const auto mask = static_cast<std::uint8_t>(kVersionRollingMask >> 8 * i);
        Bytes symbols;
        for (unsigned digit = 0; mask != 0 && digit < 1U << std::popcount(mask); ++digit) {
            symbols += static_cast<char>(pattern.blank[i] ^ digit << std::countr_zero(mask));
        }
        if (!symbols.empty()) {
            pattern.slots.push_back({i, Alphabet(symbols)});
        }
    }
}

NonceSpace header_space(ByteView header, Rolling rolling) {
    Pattern pattern{Bytes(header), {}};
    Index first = header_field(header, kHeaderNonceOffset);
    if (rolling.time) {
        add_little_endian_slots(pattern, kHeaderTimeOffset);
        first += Index{header_field(header, kHeaderTimeOffset)} << 32;
    }
    add_little_endian_slots(pattern, kHeaderNonceOffset);
    if (rolling.version) {
        add_version_slots(pattern);
        first <<= std::popcount(kVersionRollingMask);
    }
    return NonceSpace(std::move(pattern), first);
}

Rendering render_header(const Solution& solution) {
    const ByteView header = solution.nonce();
    return {to_hex(header),
            {{"nonce", std::to_string(header_field(header, kHeaderNonceOffset))},
             {"nonce_hex", to_hex(header.substr(kHeaderNonceOffset))},
             {"header", to_hex(header)}}};
}

}  // namespace

Bytes parse_header(std::string_view hex) {
    const std::string digits = hex_digits(hex);
    if (digits.size() != 2 * kHeaderBytes) {
        throw InputError(fmt::format("a header is 80 bytes (160 hex digits), not {} digits", digits.size()));
    }
    return parse_hex(digits);
}

std::uint32_t header_field(ByteView header, std::size_t offset) {
    return static_cast<std::uint32_t>(read_little_endian(header.substr(offset, 4)));
}

Target header_target(ByteView header) {
    return naming("the header's nBits", [&] {
        return Target::at_most(expand_compact_bits(header_field(header, kHeaderBitsOffset)));
    });
}

Puzzle header_puzzle(ByteView header, const Target& target, Rolling rolling) {
    const Messages messages{HashKind::sha256d, {Bytes()}, {}, {header_space(header, rolling)}};
    return {{messages, target, kReversed}, render_header};
}

Verdict verify_header(ByteView header, const Target& target) {
    return judge(HashKind::sha256d, kReversed, target, header);
}

}  // namespace noncegrid
