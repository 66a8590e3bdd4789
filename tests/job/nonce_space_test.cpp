#include "job/nonce_space.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>

#include "base/error.hpp"
#include "job/free_length.hpp"

namespace noncegrid {
namespace {

TEST(NonceSpace, ACounterIsTheIndexInDecimal) {
    const NonceSpace space = NonceSpace::counter(Alphabet::named("digits"));
    for (unsigned index = 0; index < 12000; ++index) {
        ASSERT_EQ(space.nonce(index), std::to_string(index));
    }
    EXPECT_EQ(space.nonce(kMaxIndex), "340282366920938463463374607431768211455");
    EXPECT_TRUE(space.last_index() == kMaxIndex);
}

TEST(NonceSpace, ACountersSegmentsMeetWithoutGapsUpToTheTop) {
    for (const Alphabet& alphabet :
         {Alphabet("01"), Alphabet::named("digits"), Alphabet::named("alnum"), Alphabet::all_bytes()}) {
        const NonceSpace space = NonceSpace::counter(alphabet);
        Index next = 0;
        for (std::size_t width = 1; width == 1 || next != 0; ++width) {
            const Segment segment = space.segment_at(next);
            ASSERT_TRUE(segment.indices.first == next);
            ASSERT_EQ(space.nonce(segment.indices.last).size(), width);
            EXPECT_EQ(segment.pattern.write(next), space.nonce(next));
            next = segment.indices.last + 1;
        }
    }
}

TEST(NonceSpace, EveryLengthListsEachPaddedNumeralInTurn) {
    const NonceSpace space = NonceSpace::every_length(Alphabet::named("digits"), 2, 4);
    Index index = 0;
    for (unsigned count = 100; count <= 10000; count *= 10) {
        const Range indices{index, index + count - 1};
        for (unsigned numeral = 0; numeral < count; ++numeral, ++index) {
            const std::string nonce = std::to_string(count + numeral).substr(1);
            ASSERT_EQ(space.nonce(index), nonce);
            const Segment segment = space.segment_at(index);
            ASSERT_TRUE(segment.indices == indices);
            ASSERT_EQ(segment.pattern.write(space.numeral_at(index)), nonce);
        }
    }
    EXPECT_TRUE(space.last_index() == index - 1);
}

TEST(NonceSpace, EveryLengthEndsAtTheHighestIndex) {
    // Lengths 1 to 127 hold 2^128 - 2 nonces.
    const NonceSpace space = NonceSpace::every_length(Alphabet("01"), 1, 500);
    EXPECT_TRUE(space.last_index() == kMaxIndex);
    EXPECT_EQ(space.nonce(kMaxIndex - 2), std::string(127, '1'));
    EXPECT_EQ(space.nonce(kMaxIndex), std::string(127, '0') + "1");
    EXPECT_TRUE(space.segment_at(kMaxIndex).indices == (Range{kMaxIndex - 1, kMaxIndex}));
    EXPECT_EQ(NonceSpace::every_length(Alphabet("01"), 200, 201).nonce(kMaxIndex),
              std::string(72, '0') + std::string(128, '1'));
}

TEST(Alphabets, OfLettersStartWithTheUpperCase) {
    EXPECT_EQ(Alphabet::named("upper").symbols(), "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    EXPECT_EQ(Alphabet::named("letters").symbols(), "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
}

TEST(NonceSpace, PaddedAndBinaryNoncesAreWrittenAsDocumented) {
    EXPECT_EQ(NonceSpace::padded(Alphabet::named("base64"), 4).nonce(64 * 27 + 63), "AAb/");
    EXPECT_TRUE(NonceSpace::padded(Alphabet("xyz"), 3).last_index() == 26);
    EXPECT_EQ(to_hex(NonceSpace::binary(4, std::endian::little).nonce(0x01020304)), "04030201");
    EXPECT_EQ(to_hex(NonceSpace::binary(8, std::endian::big).nonce(0x01020304)), "0000000001020304");
}

TEST(NonceSpace, RefusesDigitsOutsideTheNonceOrOnEachOther) {
    const Alphabet bits("01");
    EXPECT_THROW(NonceSpace(Pattern{"00", {{2, bits}}}), InputError);
    EXPECT_THROW(NonceSpace(Pattern{"00", {{1, bits}, {1, bits}}}), InputError);
    EXPECT_THROW(NonceSpace(Pattern{"00", {{1, bits}}}, 2), InputError);
    EXPECT_THROW(Alphabet("aba"), InputError);
}

TEST(FreeLength, KeepsToItsRangeAndReachesEveryNonceOfItsLength) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 500; ++round) {
        const Alphabet alphabet = round % 2 == 0 ? Alphabet("ab") : Alphabet::named("alnum");
        const std::size_t shortest = 1 + random() % 100;
        const FreeLength free{alphabet, shortest, shortest + random() % 100};
        const NonceSpace space = fastest_space(all_hashes()[random() % all_hashes().size()], free,
                                               random() % 300, random() % 3 * 20);
        const std::size_t length = space.nonce(0).size();
        const double bits = static_cast<double>(length) * std::log2(alphabet.radix());
        EXPECT_TRUE(length >= free.shortest && length <= free.longest);
        EXPECT_TRUE(bits >= 64 || length == free.longest);
        EXPECT_NEAR(std::log2(static_cast<double>(space.last_index()) + 1), std::min(bits, 128.0), 1e-6);
    }
}

TEST(FreeLength, GivesEachIndexItsOwnNonce) {
    const NonceSpace space = fastest_space(HashKind::sha256, {Alphabet::named("digits")}, 5, 0);
    std::set<Bytes> nonces;
    for (unsigned power = 6; power < 128; ++power) {
        for (unsigned offset = 0; offset < 50; ++offset) {
            nonces.insert(space.nonce((Index{1} << power) + offset));
        }
    }
    EXPECT_EQ(nonces.size(), 122 * 50);
}

}  // namespace
}  // namespace noncegrid
