#include "mining/server.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "mining/line_splitter.hpp"

namespace noncegrid::mining {
namespace {

TEST(Url, NamesASchemeAHostAndAPort) {
    const Url pool = parse_url(" Stratum+SSL://Pool.Example:443/\n");
    EXPECT_EQ(pool.scheme, Url::Scheme::stratum_tls);
    EXPECT_EQ(pool.place(), "pool.example:443");
    const Url node = parse_url("http://[::1]:18443/wallet/a");
    EXPECT_EQ(node.host + " " + node.place() + " " + node.path, "::1 [::1]:18443 /wallet/a");
}

TEST(Url, RefusesAllElse) {
    for (const char* text :
         {"", "http", "host:1", "https://h:1", "http://h", "http://h:", "http://:1", "http://h:0",
          "http://h:65536", "http://h:1x", "http://::1:1", "http://u:p@h:1", "http://h:1/a\r\nb: c"}) {
        EXPECT_THROW(parse_url(text), InputError) << text;
    }
}

TEST(ServerText, HidesThePasswordInEitherSpellingAndIsCutShort) {
    EXPECT_EQ(server_text("bad:s3cretx s3cret", "s3cret"), "bad:***x ***");
    EXPECT_EQ(server_text(R"(["a\"bc"] a"bc)", "a\"bc"), R"(["***"] ***)");
    EXPECT_EQ(server_text("x: extranonce x", "x"), "***: extranonce ***");
    EXPECT_EQ(server_text("* a", "*"), "*** a");
    EXPECT_EQ(server_text(std::string(396, '.') + "s3cret" + std::string(999, '.'), "s3cret"),
              std::string(396, '.') + "***....");
}

TEST(LineSplitter, GivesTheSameLinesHoweverTheBytesArrive) {
    const std::string_view stream = "one\n\n12345\n123456\nmuch too long\nlast\nrest";
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        LineSplitter splitter(5);
        std::string lines;
        for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
            size = 1 + random() % 9;
            splitter.feed(stream.substr(at, size),
                          [&](auto line) { lines.append(line.value_or("?")).append("|"); });
        }
        ASSERT_EQ(lines.append(splitter.unfinished()), "one||12345|?|?|last|rest");
    }
}

}  // namespace
}  // namespace noncegrid::mining
