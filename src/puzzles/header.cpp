#include "puzzles/header.hpp"

#include <fmt/core.h>

#include <bit>
#include <ctime>

#include "base/error.hpp"

namespace noncegrid {
namespace {

void add_little_endian_slots(Pattern& pattern, std::size_t offset) {
    const Alphabet bytes = Alphabet::all_bytes();
    for (std::size_t i = 4; i-- > 0;) {
        pattern.slots.push_back({offset + i, bytes});
    }
}

/// Each byte of the version with bits under the mask becomes one digit of the index. Its symbols are the byte
/// as given, with each combination of those bits flipped, so digit 0 changes nothing. Under the mask e0, the
/// byte 20 has the symbols 20, 00, 60, 40, a0, 80, e0 and c0.
void add_version_slots(Pattern& pattern, std::uint32_t version_mask) {
    for (std::size_t i = 4; i-- > 0;) {
        const auto mask = static_cast<std::uint8_t>(version_mask >> 8 * i);
        Bytes symbols;
        for (unsigned flipped = 0; flipped <= mask; ++flipped) {
            if ((flipped & mask) == flipped) {
                symbols += static_cast<char>(pattern.blank[i] ^ flipped);
            }
        }
        if (mask != 0) {
            pattern.slots.push_back({i, Alphabet(symbols)});
        }
    }
}

/// The fields that vary are the digits of one number, which starts at the header as given:
///
///     | time, if rolled | nonce | version bits, if rolled |
///
/// So with the time rolled and a nonce of ffffffff, index 1 is the next second and nonce 0. With BIP 320's 16
/// bits rolled, indices 0 to 65535 all have the given nonce.
NonceSpace header_space(ByteView header, Rolling rolling) {
    Pattern pattern{Bytes(header), {}};
    Index first = header_field(header, kHeaderNonceOffset);
    if (rolling.time) {
        add_little_endian_slots(pattern, kHeaderTimeOffset);
        first += Index{header_field(header, kHeaderTimeOffset)} << 32;
    }
    add_little_endian_slots(pattern, kHeaderNonceOffset);
    if (rolling.version) {
        add_version_slots(pattern, rolling.version_mask);
        first <<= std::popcount(rolling.version_mask);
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

BlockHeader BlockHeader::from_bytes(ByteView header) {
    return {header_field(header, 0),
            Bytes(header.substr(4, 32)),
            Bytes(header.substr(36, 32)),
            header_field(header, kHeaderTimeOffset),
            header_field(header, kHeaderBitsOffset),
            header_field(header, kHeaderNonceOffset)};
}

Bytes BlockHeader::bytes() const {
    return little_endian(version, 4) + previous + merkle_root + little_endian(time, 4) +
           little_endian(bits, 4) + little_endian(nonce, 4);
}

std::string printed_hash(ByteView hash) {
    return to_hex(Bytes(hash.rbegin(), hash.rend()));
}

std::uint32_t header_time_now() {
    return static_cast<std::uint32_t>(std::time(nullptr));
}

Index Rolling::per_second() const {
    return Index{1} << (32 + (version ? std::popcount(version_mask) : 0));
}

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
