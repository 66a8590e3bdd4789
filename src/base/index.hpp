// Indices and ranges of them. The nonces of a search are numbered from 0, and a nonce's number is its index.
#pragma once

#include <cstdint>
#include <string>

namespace noncegrid {

using Index = __uint128_t;

inline constexpr Index kMaxIndex = ~Index{0};

/// A non-empty run of indices. Both ends are included, so the last index of a space needs no overflow.
struct Range {
    Index first = 0;
    Index last = 0;

    /// The range of all 2^128 indices gives kMaxIndex, which is one too few.
    constexpr Index size() const { return last - first == kMaxIndex ? kMaxIndex : last - first + 1; }
    constexpr bool contains(Index index) const { return first <= index && index <= last; }
    /// The first `count` indices (at least one), or all if there are fewer.
    constexpr Range head(Index count) const {
        return {first, count > last - first ? last : first + count - 1};
    }

    friend bool operator==(const Range&, const Range&) = default;
};

std::string to_decimal(Index value);

/// Rounds a number of hashes down to a whole count from 1 to kMaxIndex.
Index to_count(double hashes);

}  // namespace noncegrid
