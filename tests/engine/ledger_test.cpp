// The ledger and the shards, against plain sets.
#include "engine/ledger.hpp"

#include <random>
#include <set>

#include "tests/engine/rig.hpp"

namespace noncegrid::test {
namespace {

using PlainSet = std::set<Index>;

std::vector<Range> runs_of(const PlainSet& set) {
    std::vector<Range> runs;
    for (const Index index : set) {
        if (runs.empty() || runs.back().last + 1 != index) {
            runs.push_back({index, index});
        }
        runs.back().last = index;
    }
    return runs;
}

/// The indices `base` + i, for each bit i that is set.
PlainSet set_of(Index base, unsigned bits) {
    PlainSet set;
    for (unsigned i = 0; bits >> i != 0; ++i) {
        if ((bits >> i & 1) != 0) {
            set.insert(base + i);
        }
    }
    return set;
}

TEST(RangeSet, AgreesWithAPlainSetOnEverySubsetAndRangeAtBothEndsOfTheSpace) {
    constexpr unsigned size = 7;
    for (const Index base : {Index{0}, kMaxIndex - (size - 1)}) {
        for (unsigned held = 0; held < 1U << size; ++held) {
            RangeSet before;
            for (const Index index : set_of(base, held)) {
                before.add({index, index});
            }
            for (unsigned first = 0; first < size; ++first) {
                for (unsigned last = first; last < size; ++last) {
                    const Range range{base + first, base + last};
                    const unsigned named = (2U << last) - (1U << first);
                    RangeSet added = before;
                    RangeSet removed = before;
                    added.add(range);
                    removed.remove(range);
                    ASSERT_EQ(added.ranges(), runs_of(set_of(base, held | named)));
                    ASSERT_EQ(removed.ranges(), runs_of(set_of(base, held & ~named)));
                    ASSERT_EQ(before.gaps_in(range), runs_of(set_of(base, named & ~held)));
                }
            }
        }
    }
}

/// Leases, releases and covers at random in the last 24 positions up to `last`; those below are covered.
void compare_ledger_with_plain_sets(Index last, unsigned seed) {
    constexpr unsigned size = 24;
    constexpr unsigned all = (1U << size) - 1;
    const Index base = last - (size - 1);
    const auto bits_of = [&](Range range) {
        return (2U << (range.last - base)) - (1U << (range.first - base));
    };
    const auto lowest = [&](unsigned bits) {
        return bits == 0 ? std::nullopt : std::optional(base + std::countr_zero(bits));
    };
    std::mt19937 random(seed);
    Ledger ledger(last);
    if (base > 0) {
        ledger.cover({0, base - 1});
    }
    unsigned free = all;
    unsigned covered = 0;
    while (covered != all) {
        const Range range = Range{base + random() % size, last}.head(1 + random() % 4);
        if (const auto action = random() % 3; action == 0 && free != 0) {
            const Range lease = ledger.take(range.size());
            ASSERT_EQ(lease, runs_of(set_of(base, free))[0].head(range.size()));
            free &= ~bits_of(lease);
        } else if (action == 1) {
            ledger.release(range);
            free |= bits_of(range) & ~covered;
        } else {
            ASSERT_EQ(ledger.cover(range), std::popcount(bits_of(range) & ~covered));
            covered |= bits_of(range);
            free &= ~covered;
        }
        ASSERT_EQ(ledger.first_free(), lowest(free));
        ASSERT_EQ(ledger.first_uncovered(), lowest(all & ~covered));
        ASSERT_EQ(ledger.covered_count(), base + std::popcount(covered));
        ASSERT_EQ(ledger.uncovered_count(), std::popcount(all & ~covered));
    }
}

TEST(Ledger, AgreesWithPlainSetsInASmallSpaceAndAtTheTopOfTheLargest) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        compare_ledger_with_plain_sets(23, seed);
        compare_ledger_with_plain_sets(kMaxIndex, seed);
    }
}

TEST(Ledger, RefusesCoverageOutsideTheSearch) {
    EXPECT_THROW(Ledger(9).cover({5, 10}), std::out_of_range);
    EXPECT_THROW(Ledger(9).cover({5, 4}), std::out_of_range);
    EXPECT_THROW(Ledger(std::nullopt).cover({0, 0}), std::out_of_range);
}

void compare_shard_with_dealt_stripes(Index first, unsigned count, unsigned part, unsigned parts) {
    const unsigned stripe = std::bit_floor(std::max(1U, count / (16 * parts)));
    const Shard shard({first, first + (count - 1)}, {part, parts});
    Index position = 0;
    for (unsigned offset = 0; offset < count; ++offset) {
        const bool mine = offset / stripe % parts == part - 1;
        ASSERT_EQ(shard.position_of(first + offset), mine ? std::optional(position) : std::nullopt);
        if (mine) {
            ASSERT_EQ(shard.index_at(position), first + offset);
            ASSERT_EQ(shard.run_from(position), parts == 1 ? kMaxIndex : stripe - offset % stripe);
            ++position;
        }
    }
    ASSERT_EQ(shard.last_position(), position > 0 ? std::optional(position - 1) : std::nullopt);
}

TEST(Shard, TakesItsStripesInTurnInEverySmallRangeAtBothEndsOfTheSpace) {
    for (unsigned count = 1; count <= 270; ++count) {
        for (unsigned parts = 1; parts <= 4; ++parts) {
            for (unsigned part = 1; part <= parts; ++part) {
                compare_shard_with_dealt_stripes(count % 2 == 0 ? 7 : kMaxIndex - (count - 1), count, part,
                                                 parts);
            }
        }
    }
}

TEST(Shard, SplitsTheWholeSpaceWithoutOverflow) {
    Index last_of_all = 0;
    Index size_of_all = 0;
    for (unsigned part = 1; part <= 7; ++part) {
        const Shard shard({0, kMaxIndex}, {part, 7});
        EXPECT_EQ(shard.index_at(0), Index{part - 1} << 36);
        size_of_all += shard.last_position().value() + 1;
        last_of_all = std::max(last_of_all, shard.index_at(*shard.last_position()));
    }
    EXPECT_EQ(last_of_all, kMaxIndex);
    EXPECT_EQ(size_of_all - 1, kMaxIndex);
}

TEST(Shard, RefusesAPartThatDoesNotExist) {
    for (const char* text : {"0/4", "5/4", "1/0", "4", "1/", "-1/4", "1/2/3"}) {
        EXPECT_THROW(parse_shard(text), InputError) << text;
    }
}

}  // namespace
}  // namespace noncegrid::test
