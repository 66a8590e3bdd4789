// What the two hashers for x86's SHA extensions (SHA-NI) have in common. Those instructions have only the SSE
// encoding, and mixing that with AVX costs hundreds of cycles a switch, so these files are compiled without
// AVX.
#pragma once

#include <immintrin.h>

#include "cpu/sha/kernel.hpp"

namespace noncegrid {

/// Four words in a register.
using Quad [[gnu::vector_size(16)]] = std::uint32_t;

[[gnu::always_inline]] inline __m128i raw(Quad quad) {
    return reinterpret_cast<__m128i>(quad);
}

[[gnu::always_inline]] inline Quad quad(__m128i bits) {
    return reinterpret_cast<Quad>(bits);
}

/// The low halves of `words` at four places, from the register's lowest lane up.
[[gnu::always_inline]] inline Quad pick(const std::uint64_t* words, std::size_t first, std::size_t second,
                                        std::size_t third, std::size_t fourth) {
    return Quad{static_cast<std::uint32_t>(words[first]), static_cast<std::uint32_t>(words[second]),
                static_cast<std::uint32_t>(words[third]), static_cast<std::uint32_t>(words[fourth])};
}

/// Words 4q to 4q + 3 of a block.
[[gnu::always_inline]] inline Quad block_quad(const std::uint64_t* block, std::size_t q) {
    return pick(block, 4 * q, 4 * q + 1, 4 * q + 2, 4 * q + 3);
}

/// What one lane's digits add to words 4q to 4q + 3 of the window.
[[gnu::always_inline]] inline Quad digit_quad(const Seeds& seeds, std::size_t lane, std::size_t q) {
    if ((seeds.digit_words >> 4 * q & 15) == 0) {
        return Quad{};
    }
    const auto word = [&](std::size_t i) {
        return static_cast<std::uint32_t>(seeds.digits[4 * q + i][lane]);
    };
    return Quad{word(0), word(1), word(2), word(3)};
}

[[gnu::always_inline]] inline bool is_zero(Quad bits) {
    return _mm_testz_si128(raw(bits), raw(bits)) != 0;
}

}  // namespace noncegrid
