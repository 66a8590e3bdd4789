// Reading what people type, and showing bytes and figures to them.
#include <gmock/gmock.h>

#include <random>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/invisible_bytes.hpp"
#include "base/numbers.hpp"
#include "hashes/hash_kind.hpp"
#include "tests/support/exact_hits.hpp"

namespace noncegrid {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using namespace std::string_literals;

TEST(Hex, ReadsWhatPeoplePaste) {
    for (const char* text : {"00fFa0", " 0x00FFA0\r\n", "\t0X00ffa0 ",
                             "\xef\xbb\xbf"
                             "00ffa0"}) {
        EXPECT_EQ(parse_hex(text), "\x00\xff\xa0"s) << text;
    }
}

TEST(Hex, NamesTheBadCharacterAndItsPlace) {
    EXPECT_THAT([] { parse_hex("c0ffeg"); }, ThrowsMessage<InputError>(HasSubstr("'g' at position 6")));
    EXPECT_THAT([] { parse_hex("aé"); }, ThrowsMessage<InputError>(HasSubstr("'é' at position 2")));
    EXPECT_THAT([] { parse_hex("abc"); }, ThrowsMessage<InputError>(HasSubstr("odd")));
}

TEST(Hex, RoundTripsRandomBytes) {
    std::mt19937_64 random(1);
    for (std::size_t size = 0; size < 200; ++size) {
        const Bytes bytes = test::random_bytes(random, size);
        EXPECT_EQ(parse_hex(to_hex(bytes)), bytes);
    }
}

TEST(Utf8, RefusesOverlongFormsSurrogatesAndCutSequences) {
    EXPECT_TRUE(is_utf8("a é 世 🙂 \xf4\x8f\xbf\xbf"));
    for (const char* bad :
         {"\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe4\xb8", "\x80", "\xff"}) {
        EXPECT_FALSE(is_utf8(bad)) << to_hex(bad);
    }
}

TEST(Printable, LeavesNothingThatCouldDriveATerminal) {
    EXPECT_EQ(printable("é\n\x1b[2J\xc2\x9b\xff"), "é\\x0a\\x1b[2J\\xc2\\x9b\\xff");
}

TEST(Numbers, ReadsDecimalHexAndPowersUpToTheTopOfTheSpace) {
    EXPECT_TRUE(parse_index(" 010 ") == 10);
    EXPECT_TRUE(parse_index("0XfF") == 255);
    EXPECT_TRUE(parse_index("2^127") == Index{1} << 127);
    EXPECT_TRUE(parse_index("340282366920938463463374607431768211455") == kMaxIndex);
    EXPECT_EQ(to_decimal(kMaxIndex), "340282366920938463463374607431768211455");
    for (const char* bad : {"340282366920938463463374607431768211456", "2^128", "", "-1", "+1", "1e-3", "0x",
                            "2^", "1 2", "8x"}) {
        EXPECT_THROW(parse_index(bad), InputError) << bad;
    }
}

TEST(Numbers, MayHaveUnderscoresOrAnExponent) {
    for (const char* text : {"2_500_000", "25e5", "2.5e6", "2.50E+06", "2500000.0e0"}) {
        EXPECT_TRUE(parse_index(text) == 2'500'000) << text;
    }
    EXPECT_EQ(to_decimal(parse_index("3e38")), "3" + std::string(38, '0'));
    for (const char* bad : {"_1", "1_", "1.000", "1,000", "2.55e1", "e3", "1e", ".e1", "1e2.5", "4e38",
                            "1e99999999999999999999"}) {
        EXPECT_THROW(parse_index(bad), InputError) << bad;
    }
}

TEST(Durations, AddUpFallingUnits) {
    EXPECT_DOUBLE_EQ(parse_duration("1h30m").count(), 5400);
    EXPECT_DOUBLE_EQ(parse_duration("1d 2h 3m 4s 500ms").count(), 93784.5);
    for (const char* bad : {"1h30", "30m1h", "1m1m", "h30m", "1 2"}) {
        EXPECT_THROW(parse_duration(bad), InputError) << bad;
    }
}

TEST(Printable, ShowsCharactersThatHideOrTurnText) {
    EXPECT_EQ(printable("a\xe2\x80\xae"
                        "b\xe2\x80\xac\xef\xbb\xbf世"),
              R"(a\xe2\x80\xaeb\xe2\x80\xac\xef\xbb\xbf世)");
}

TEST(InvisibleBytes, AreFoundWhereverTheyLie) {
    Bytes clean;
    while (clean.size() < 400) {
        clean += "a\r\n";
    }
    EXPECT_EQ(find_invisible_bytes(clean), std::nullopt);
    for (const Bytes& bytes : {"\0"s, "\r"s, Bytes(kByteOrderMark)}) {
        for (std::size_t line = 0; 3 * line <= clean.size(); ++line) {
            EXPECT_THAT(find_invisible_bytes(Bytes(clean).insert(3 * line, bytes), 10).value_or(""),
                        testing::StartsWith("line " + std::to_string(10 + line) + " has"));
        }
    }
}

TEST(Durations, ReadsEachUnit) {
    const std::pair<const char*, double> cases[] = {{"500ms", 0.5}, {"30s", 30},    {"5m", 300},
                                                    {"2h", 7200},   {"7d", 604800}, {" 1.5 ", 1.5}};
    for (const auto& [text, seconds] : cases) {
        EXPECT_DOUBLE_EQ(parse_duration(text).count(), seconds) << text;
    }
    for (const char* bad : {"soon", "", "0", "-1", "1w", "1.2.3", "inf", "nan", "99999999999d"}) {
        EXPECT_THROW(parse_duration(bad), InputError) << bad;
    }
}

TEST(Figures, AreRoundedForPeople) {
    EXPECT_EQ(format_rate(31.44e9), "31.4 GH/s");
    EXPECT_EQ(format_rate(999.7e6), "1 GH/s");
    EXPECT_EQ(format_duration(Seconds(4012 * 365.25 * 86400)), "4,000 years");
    EXPECT_EQ(format_duration(Seconds(90)), "90 s");
    EXPECT_EQ(format_duration(Seconds(0.25)), "250 ms");
    EXPECT_EQ(amount_in_words(68.72e9), "68.7 billion");
    EXPECT_EQ(amount_in_words(1e30), "1.00e+30");
    EXPECT_EQ(format_chance(0.002), "0.2%");
    EXPECT_EQ(format_chance(0.9999), ">99%");
}

TEST(Figures, ARangeHasOneUnit) {
    EXPECT_EQ(format_rate_range(985e6, 1.02e9), "0.985 to 1.02 GH/s");
    EXPECT_EQ(format_rate_range(3.358e6, 3.362e6), "3.36 MH/s");
    EXPECT_EQ(format_rate_range(0, 42e3), "0 to 42 kH/s");
    EXPECT_EQ(format_duration_range(Seconds(0.9), Seconds(53)), "0.9 to 53 s");
    EXPECT_EQ(format_duration_range(Seconds(102), Seconds(5820)), "1.7 to 97 minutes");
}

TEST(HashNames, MayBeSpelledAsInTheStandard) {
    EXPECT_EQ(parse_hash_kind("SHA-512"), HashKind::sha512);
    EXPECT_THROW(parse_hash_kind("md4"), InputError);
}

}  // namespace
}  // namespace noncegrid
