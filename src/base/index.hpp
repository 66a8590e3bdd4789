// A nonce's place in its space, and runs of such places.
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

    /// Saturates for the one range whose size does not fit.
    constexpr Index size() const { return last - first == kMaxIndex ? kMaxIndex : last - first + 1; }
    constexpr bool contains(Index index) const { return first <= index && index <= last; }
    /// The first `count` indices (at least one), or all if there are fewer.
    constexpr Range head(Index count) const {
        return {first, count > last - first ? last : first + count - 1};
    }

    friend bool operator==(const Range&, const Range&) = default;
};

std::string to_decimal(Index value);

/// Rounds a number of hashes down to a count of at least 1, saturating at the top.
Index to_count(double hashes);

}  // namespace noncegrid
