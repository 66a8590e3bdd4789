// A shard is one of N parts of a range, so that N runs can share a search without talking to each other. The
// range is cut into stripes, which are dealt to the parts in turn. A part numbers its own nonces from 0
// without gaps. These numbers, called positions, are what the ledger records, so the stripes don't fragment
// it.
//
// Part 2 of 3 of the indices 0 to 99 has stripes of 2:
//
//   index      0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 …
//   position         0  1              2  3              4  5 …
#pragma once

#include <optional>
#include <string_view>

#include "base/index.hpp"

namespace noncegrid {

struct ShardChoice {
    /// From 1.
    std::uint64_t part = 1;
    std::uint64_t parts = 1;
};

/// Reads "I/N". Throws InputError.
ShardChoice parse_shard(std::string_view text);

class Shard {
public:
    explicit Shard(Range range, ShardChoice choice = {});

    Range range() const { return range_; }
    ShardChoice choice() const { return choice_; }

    /// Nothing if the range is too short to give this part anything.
    std::optional<Index> last_position() const;
    /// How many nonces the part has. The count may be 2^128, which no Index holds.
    double size() const;
    Index index_at(Index position) const;
    /// Nothing if the index is not this part's.
    std::optional<Index> position_of(Index index) const;
    /// How many positions from this one on are consecutive indices, which is the most that a lease can take.
    Index run_from(Index position) const;

private:
    Range range_;
    ShardChoice choice_;
    Index stripe_ = 1;
};

}  // namespace noncegrid
