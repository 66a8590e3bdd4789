// Where y lies in the live block, and which words of SHA-2's schedule it then changes. vector_block.hpp has
// an example.
#pragma once

#include "cpu/sha/kernel.hpp"

namespace noncegrid {

/// The places of y that have schedule code of their own, with a bit for each word of the block. A launch
/// uses the first set that has all of y's words. They are word 13, where the longest one-block message ends;
/// word 3, a block header's nonce; any two neighbours; and all sixteen.
inline constexpr auto kYWordSets = [] {
    std::array<std::uint32_t, 18> sets{1 << 13, 1 << 3};
    for (std::size_t word = 0; word < 15; ++word) {
        sets[2 + word] = 3U << (14 - word);
    }
    sets.back() = 0xffff;
    return sets;
}();

/// The place in kYWordSets of the set that a launch uses.
[[gnu::always_inline]] inline std::size_t set_of(std::uint32_t y_words) {
    std::size_t set = 0;
    while ((y_words & ~kYWordSets[set]) != 0) {
        ++set;
    }
    return set;
}

/// Only SHA-2's schedule words before this one have terms hoisted. By then y reaches nearly every term, and
/// later words are computed whole for each hash.
inline constexpr std::size_t kHoistedWords = 37;

/// Bit t is set if schedule word t of SHA-2 depends on any of the block's `words`, for t below kHoistedWords.
constexpr std::uint64_t reached_words(std::uint64_t words) {
    for (std::size_t t = kShaBlockWords; t < kHoistedWords; ++t) {
        words |= ((words >> (t - 16) | words >> (t - 15) | words >> (t - 7) | words >> (t - 2)) & 1) << t;
    }
    return words;
}

/// Whether word t, which y reaches, also has terms that y doesn't, and which are added up once for each x.
constexpr bool has_hoisted_terms(std::uint64_t reached, std::size_t t) {
    // The four words that W[t] is made from, counted from W[t - 16].
    constexpr std::uint64_t sources = 1 << 0 | 1 << 1 | 1 << 9 | 1 << 14;
    return t < kShaBlockWords || (t < kHoistedWords && (~reached >> (t - kShaBlockWords) & sources) != 0);
}

/// `reached_words` of each set.
inline constexpr auto kReachedWords = [] {
    std::array<std::uint64_t, kYWordSets.size()> reached{};
    for (std::size_t set = 0; set < reached.size(); ++set) {
        reached[set] = reached_words(kYWordSets[set]);
    }
    return reached;
}();

}  // namespace noncegrid
