// The ledger records which positions of a search (see shard.hpp) are free, leased to a worker, or covered,
// which means tried and reported. It uses no clock and no I/O.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/index.hpp"

namespace noncegrid {

/// Disjoint ranges, merged wherever they touch.
class RangeSet {
public:
    void add(Range range);
    void remove(Range range);
    /// The parts of `range` that are not in the set, in order.
    std::vector<Range> gaps_in(Range range) const;
    bool contains(Index index) const { return gaps_in({index, index}).empty(); }

    std::optional<Range> front() const;
    std::optional<Range> back() const;
    std::size_t range_count() const { return last_by_first_.size(); }
    std::vector<Range> ranges() const;

private:
    std::map<Index, Index> last_by_first_;
};

class Ledger {
public:
    /// Positions run from 0 to `last`. Without a `last` there are none.
    explicit Ledger(std::optional<Index> last);

    std::optional<Index> first_free() const;
    /// Leases up to `count` positions from `first_free()`, which must exist.
    Range take(Index count);
    /// Frees what is not covered of a lease.
    void release(Range lease);
    /// Returns how many of the positions were not covered before.
    Index cover(Range range);

    /// Nothing once all is covered.
    std::optional<Index> first_uncovered() const;
    const RangeSet& covered() const { return covered_; }
    Index covered_count() const { return covered_count_; }
    double uncovered_count() const;

private:
    std::optional<Index> last_;
    RangeSet free_;
    RangeSet covered_;
    Index covered_count_ = 0;
};

}  // namespace noncegrid
