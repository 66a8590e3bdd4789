// Targets that are more than one mask, on hashes of two bytes, of which every one can be tried.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "base/error.hpp"
#include "job/target.hpp"

namespace noncegrid {
namespace {

constexpr unsigned kAllHashes = 1 << 16;

Digest two_bytes(unsigned number) {
    return Digest(Bytes{static_cast<char>(number >> 8), static_cast<char>(number)});
}

bool has_pattern_at(unsigned number, const std::string& pattern, std::size_t place) {
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        if (pattern[i] != '?' && pattern[i] != "0123456789abcdef"[number >> (12 - 4 * (place + i)) & 15]) {
            return false;
        }
    }
    return true;
}

/// Some random targets, and which hashes meet them all, worked out without them.
struct RandomParts {
    std::vector<Target> targets;
    std::vector<bool> wins = std::vector<bool>(kAllHashes, true);

    explicit RandomParts(std::mt19937& random) {
        for (const Place place : kPlaces) {
            if (random() % 2 == 0) {
                add_list(place, random);
            }
        }
        if (random() % 3 == 0) {
            add(Target::zero_bytes(2, 1), [](unsigned number) { return number < 256 || number % 256 == 0; });
        }
        const auto most = static_cast<unsigned>(random() % kAllHashes);
        if (random() % 2 == 0) {
            add(Target::at_most(two_bytes(most)), [&](unsigned number) { return number <= most; });
        } else {
            add(Target::trailing_zeros(2, most % 2),
                [&](unsigned number) { return (number & most % 2) == 0; });
        }
    }

    void add(const Target& target, const std::function<bool(unsigned)>& meets) {
        targets.push_back(target);
        for (unsigned number = 0; number < kAllHashes; ++number) {
            wins[number] = wins[number] && meets(number);
        }
    }

    void add_list(Place place, std::mt19937& random) {
        std::vector<std::string> list(1 + random() % 4);
        for (std::string& pattern : list) {
            pattern.resize(1 + random() % 3);
            std::ranges::generate(pattern, [&] { return "001a?"[random() % 5]; });
        }
        add(Target::patterns(2, place, list), [&](unsigned number) {
            for (const std::string& pattern : list) {
                for (std::size_t at = 0; at + pattern.size() <= 4; ++at) {
                    const bool may =
                        place == Place::anywhere || at == (place == Place::start ? 0 : 4 - pattern.size());
                    if (may && has_pattern_at(number, pattern, at)) {
                        return true;
                    }
                }
            }
            return false;
        });
    }
};

void expect_sound_filter(const Filter& filter, const std::vector<bool>& wins) {
    double passed = 0;
    for (unsigned number = 0; number < kAllHashes; ++number) {
        const bool passes = filter.passes(two_bytes(number));
        passed += passes ? 1 : 0;
        ASSERT_TRUE(passes || !wins[number]) << number;
    }
    EXPECT_NEAR(passed, kAllHashes * std::exp2(-filter.bits()), 1e-6);
}

TEST(Sieve, WinnersOddsAndFiltersAreExact) {
    std::mt19937 random(1);
    for (int i = 0; i < 25; ++i) {
        const RandomParts parts(random);
        const auto winners = static_cast<double>(std::count(parts.wins.begin(), parts.wins.end(), true));
        const std::optional<Target> target = Target::all_of(parts.targets);
        ASSERT_EQ(target.has_value(), winners > 0);
        if (!target) {
            continue;
        }
        SCOPED_TRACE(target->describe());
        EXPECT_EQ(target->probability() * kAllHashes, winners);
        for (unsigned number = 0; number < kAllHashes; number += 7) {
            ASSERT_EQ(target->accepts(two_bytes(number)), parts.wins[number]) << number;
        }
        expect_sound_filter(target->eased(static_cast<unsigned>(random() % 12)), parts.wins);
    }
}

TEST(Sieve, ZeroBytesHaveTheBinomialsOdds) {
    // The sum over k from 9 of C(20, k) · 255^(20 - k) / 256^20.
    double share = 0;
    double choices = 1;
    for (int k = 1; k <= 20; ++k) {
        choices *= (21.0 - k) / k;
        share += k >= 9 ? choices * std::pow(255, 20 - k) / std::pow(256, 20) : 0;
    }
    EXPECT_NEAR(Target::zero_bytes(20, 9).probability() / share, 1, 1e-12);
}

TEST(Sieve, IsEasedToWithinTwoBitsOfWhatTheAuditWants) {
    for (const Target& target :
         {Target::zero_bytes(20, 9), Target::patterns(20, Place::anywhere, {"c0ffeec0ffee"}),
          Target::patterns(20, Place::end, {"0123456789", "??deadbeef00"})}) {
        for (unsigned bits = 0; bits <= 32; ++bits) {
            EXPECT_NEAR(target.eased(bits).bits(), bits, 2) << target.describe();
        }
    }
}

TEST(Sieve, EachLetterWithACaseHalvesAPatternsShare) {
    EXPECT_EQ(Target::patterns(20, Place::start, {"aB1", "77"}, true).probability(), 0x1p-14 + 0x1p-8);
    EXPECT_EQ(Target::patterns(20, Place::end, {"a", "A"}, true).probability(), 0x1p-4);
}

TEST(Sieve, ARecordIsBeatenAsOftenAsItsChanceSays) {
    const Target ending = Target::patterns(2, Place::end, {"1", "2"});
    EXPECT_EQ(ending.chance_to_beat(two_bytes(0x0031)) * kAllHashes, 7);
    const Target by_zeros = Target::zero_bytes(2, 0, Ranking::zero_bytes);
    EXPECT_EQ(by_zeros.chance_to_beat(two_bytes(0x1234)) * kAllHashes, 511);
    EXPECT_EQ(by_zeros.chance_to_beat(two_bytes(0)), 0);
}

TEST(Sieve, ZeroBytesAreDescribedWithAndWithoutAMinimum) {
    EXPECT_EQ(Target::zero_bytes(2, 0, Ranking::zero_bytes).describe(), "any number of zero bytes");
    EXPECT_EQ(Target::zero_bytes(2, 1).describe(), "at least 1 zero byte");
}

TEST(Sieve, WildcardsThatWouldTakeTooManyStatesAreRefused) {
    EXPECT_THROW(Target::patterns(32, Place::anywhere, {"a" + std::string(30, '?') + "b"}), InputError);
}

}  // namespace
}  // namespace noncegrid
