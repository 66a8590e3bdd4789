// One of N interleaved parts of a range. Its own indices, called positions, run from 0 without gaps, so that
// its stripes don't fragment the ledger.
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
    /// How many positions from this one on are consecutive indices.
    Index run_from(Index position) const;

private:
    Range range_;
    ShardChoice choice_;
    Index stripe_ = 1;
};

}  // namespace noncegrid
