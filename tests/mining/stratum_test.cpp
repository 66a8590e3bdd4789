#include "mining/stratum.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "base/files.hpp"
#include "mining/difficulty.hpp"
#include "mining/json_fields.hpp"
#include "mining/slicer.hpp"

namespace noncegrid::mining {
namespace {

using testing::HasSubstr;

/// Plays the pool, and keeps all that the miner says.
struct Exchange {
    explicit Exchange(std::uint32_t version_mask = 0)
        : stratum({.server = {.url = {.host = "pool.example"}, .user = "me", .password = "secret"},
                   .version_mask = version_mask,
                   .suggested_difficulty = 0.25},
                  {[this](std::optional<Work> next) { work = std::move(next); },
                   [this](const Result& result) { results.push_back(result); },
                   [this](Severity severity, const std::string& text) {
                       (severity == Severity::debug ? log : said) += text + "\n";
                   }},
                  [this](std::string_view line) { sent.push_back(Json::parse(line)); }) {
        stratum.open();
    }

    const Json& last(std::string_view method) const {
        const auto found = std::find_if(sent.rbegin(), sent.rend(),
                                        [&](const Json& line) { return line.value("method", "") == method; });
        return sent.at(sent.rend() - found - 1);
    }
    void answer(std::string_view method, const Json& result) {
        stratum.receive(Json{{"id", last(method)["id"]}, {"result", result}}.dump());
    }
    std::optional<Redirect> tell(const std::string& method, const std::string& params) {
        return stratum.receive(R"({"id":null,"method":")" + method + R"(","params":)" + params + "}");
    }
    void grant(const std::string& mask) {
        answer("mining.configure", {{"version-rolling", true}, {"version-rolling.mask", mask}});
    }
    void log_in(const Json& subscription = {nullptr, "aa", 2}) {
        answer("mining.subscribe", subscription);
        answer("mining.authorize", true);
    }
    void give_job(const std::string& name, bool clean = false, const std::string& version = "20000000") {
        tell("mining.notify", Json{name, std::string(64, '0'), "01", "02", Json::array(), version, "1d00ffff",
                                   "00000010", clean}
                                  .dump());
    }
    /// The parameters that a find of this version is submitted with; null if it is not sent.
    Json submitted(const Work& of, std::uint32_t version = 0x20000000) {
        const std::size_t before = sent.size();
        of.deliver({.header = {.version = version}});
        return sent.size() > before ? sent.back()["params"] : Json();
    }

    std::optional<Work> work;
    std::vector<Result> results;
    std::vector<Json> sent;
    std::string said;
    std::string log;
    Stratum stratum;
};

/// A recorded job and share must give the recorded header, and go back as they were sent.
void replay(const Json& record) {
    const bool rolls = record.contains("version_mask");
    Exchange pool(rolls ? kBip320Mask : 0);
    if (rolls) {
        pool.grant(record["version_mask"]);
    }
    Json notify = record["notify"];
    Json submit = record["submit"];
    // Some records lack the names.
    submit[0] = "me";
    submit[1] = notify[0] = notify[0].is_null() ? Json("job") : notify[0];
    pool.log_in(record["subscribe_result"]);
    pool.tell("mining.set_difficulty", Json::array({record.value("difficulty", 1.0)}).dump());
    pool.tell("mining.notify", notify.dump());
    ASSERT_TRUE(pool.work) << pool.said;

    const Slice slice{parse_hex(submit[2].get<std::string>())};
    const Find find = checked_find(*pool.work, slice, parse_hex(record["header"].get<std::string>()));
    EXPECT_EQ(find.hash.hex(), record["hash"]);
    pool.work->deliver(find);
    EXPECT_EQ(pool.last("mining.submit")["params"], submit);
}

TEST(Stratum, GivesTheHeaderOfSlushPoolsWorkedExample) {
    replay(Json::parse(R"({"subscribe_result": [[], "08000002", 4],
        "notify": ["bf", "4d16b6f85af6e2198f44ae2a6de67f78487ae5611b77c6c0440b921e00000000",
            "01000000010000000000000000000000000000000000000000000000000000000000000000ffffffff20020862062f503253482f04b8864e5008",
            "072f736c7573682f000000000100f2052a010000001976a914d23fcdf86f7e756a64a7a9688ef9903327048ed988ac00000000",
            [], "00000002", "1c2ac4af", "504e86b9", false],
        "submit": ["slush.miner1", "bf", "00000001", "504e86ed", "b2957c02"],
        "header": "02000000f8b6164d19e2f65a2aae448f787fe66d61e57a48c0c6771b1e920b440000000032414daa9ddac879fd2c62839b9ba710a3546363a5f5e22915d90dc3b1699deced864e50afc42a1c027c95b2",
        "hash": "000000002076870fe65a2b6eeed84fa892c0db924f1482243a6247d931dcab32"})"));
}

TEST(Stratum, GivesTheHeadersOfRecordedExchanges) {
    const char* const path = std::getenv("NONCEGRID_STRATUM_EXCHANGES");
    if (path == nullptr) {
        GTEST_SKIP()
            << "set NONCEGRID_STRATUM_EXCHANGES to a JSON file whose 'exchanges' are like the one above";
    }
    const Json exchanges = Json::parse(read_file(path, 1 << 24)).at("exchanges");
    ASSERT_FALSE(exchanges.empty());
    std::for_each(exchanges.begin(), exchanges.end(), replay);
}

TEST(Stratum, KeepsAJobThatComesBeforeTheRepliesUntilItIsLoggedIn) {
    Exchange pool(kBip320Mask);
    EXPECT_EQ(pool.sent.at(0)["method"], "mining.configure");
    pool.give_job("early");
    pool.answer("mining.subscribe", {nullptr, "aabb", 3});
    EXPECT_FALSE(pool.work);
    pool.answer("mining.authorize", true);
    EXPECT_EQ(to_hex(pool.work.value().coinbase("")), "01aabb02");
    EXPECT_EQ(pool.work->extranonce_bytes, 3U);
    EXPECT_EQ(pool.last("mining.suggest_difficulty")["params"], Json::array({0.25}));
    EXPECT_EQ(pool.last("mining.extranonce.subscribe")["params"], Json::array());
    EXPECT_THAT(pool.log + pool.said, testing::Not(HasSubstr("secret")));
}

TEST(Stratum, TakesANewDifficultyAndExtranonceFromTheNextJobOn) {
    Exchange pool(kBip320Mask);
    pool.log_in();
    pool.give_job("a");
    pool.tell("mining.set_difficulty", "[0.001]");
    pool.tell("mining.set_extranonce", R"(["bbcc", 8])");
    pool.grant("00006000");
    EXPECT_EQ(pool.work.value().version_mask, 0x6000U);
    EXPECT_EQ(to_hex(pool.work->coinbase_front), "01aa");
    EXPECT_DOUBLE_EQ(difficulty_of(pool.work->target), 1);
    pool.give_job("b");
    EXPECT_EQ(to_hex(pool.work->coinbase_front), "01bbcc");
    EXPECT_EQ(pool.work->extranonce_bytes, 8U);
    EXPECT_DOUBLE_EQ(difficulty_of(pool.work->target), 0.001);
}

TEST(Stratum, SendsSharesOfAnEarlierJobUntilACleanOneOrANewConnectionEndsIt) {
    Exchange pool;
    pool.log_in();
    pool.give_job("a");
    const Work first = pool.work.value();
    pool.give_job("b");
    EXPECT_EQ(pool.submitted(first).at(1), "a");
    pool.give_job("c", true);
    EXPECT_EQ(pool.submitted(first), nullptr);
    const Work last = pool.work.value();
    EXPECT_EQ(pool.stratum.close(), 1U);
    EXPECT_FALSE(pool.work);
    EXPECT_EQ(pool.submitted(last), nullptr);
}

TEST(Stratum, ObeysANarrowerMaskAtOnceAndNeverGoesBeyondItsOwn) {
    Exchange pool(kBip320Mask);
    pool.grant("ffffffff");
    pool.log_in();
    pool.give_job("a");
    const Work wide = pool.work.value();
    EXPECT_EQ(wide.version_mask, kBip320Mask);
    pool.tell("mining.set_version_mask", R"(["0000e000"])");
    EXPECT_EQ(pool.work->version_mask, 0xe000U);
    EXPECT_EQ(pool.submitted(wide, 0x20002000).at(5), "00002000");
    EXPECT_EQ(pool.submitted(wide, 0x20012000), nullptr);
}

TEST(Stratum, DoesNotRollAJobThatSetsBitsUnderTheMask) {
    Exchange pool(kBip320Mask);
    pool.grant("1fffe000");
    pool.log_in();
    pool.give_job("a", true, "30000000");
    EXPECT_EQ(pool.work.value().version_mask, 0U);
    EXPECT_EQ(pool.submitted(*pool.work, 0x30000000).size(), 5U);
}

TEST(Stratum, ReadsEveryFormOfRefusal) {
    using enum Result::Answer;
    const std::tuple<std::string, Result::Answer, std::string> replies[] = {
        {R"("result":true,"error":null)", accepted, ""},
        {R"("result":null,"error":[23,"Low",null])", rejected, "Low"},
        {R"("result":null,"error":[21,"Gone"])", stale, "Gone"},
        {R"("result":false,"error":"Duplicate")", rejected, "Duplicate"},
        {R"("error":{"code":21,"message":"Old"})", stale, "Old"},
        {R"("result":false,"error":null,"reject-reason":"Stale")", stale, "Stale"},
        {R"("result":false)", rejected, "no reason is given"}};
    Exchange pool;
    pool.log_in();
    pool.give_job("a");
    for (const auto& [reply, answer, reason] : replies) {
        pool.submitted(pool.work.value());
        pool.stratum.receive(R"({"id":)" + pool.sent.back()["id"].dump() + "," + reply + "}\r");
        ASSERT_FALSE(pool.stratum.awaits_result());
        EXPECT_EQ(pool.results.back().answer, answer) << reply;
        EXPECT_EQ(pool.results.back().reason, reason);
    }
}

TEST(Stratum, AnswersThePoolsQuestions) {
    Exchange pool;
    pool.stratum.receive(R"({"id":"p","method":"mining.ping"})");
    EXPECT_EQ(pool.sent.back(), Json::parse(R"({"id":"p","result":"pong","error":null})"));
    pool.stratum.receive(R"({"id":7,"method":"client.get_version","params":[]})");
    EXPECT_EQ(pool.sent.back()["result"], "noncegrid/" NONCEGRID_VERSION);
    pool.stratum.receive(R"({"id":8,"method":"new.thing"})");
    EXPECT_EQ(pool.sent.back()["error"][0], 20);
}

TEST(Stratum, ReconnectsOnlyToTheSameHost) {
    Exchange pool;
    EXPECT_EQ(pool.tell("client.reconnect", "[]").value().port, std::nullopt);
    EXPECT_EQ(pool.tell("client.reconnect", R"(["POOL.example","3334"])").value().port, 3334);
    EXPECT_EQ(pool.tell("client.reconnect", R"(["",3335,1e99])").value().wait, Seconds(600));
    for (const char* params : {R"(["evil.pool.example",1])", R"([7])", R"(["",70000])", R"(["","1x"])"}) {
        EXPECT_FALSE(pool.tell("client.reconnect", params)) << params;
    }
}

TEST(Stratum, SkipsWhatIsBeyondItsLimitsAndKeepsItsWork) {
    Exchange pool;
    pool.log_in();
    pool.tell("mining.set_extranonce", R"(["aa", 4294967295])");
    pool.tell("mining.set_difficulty", "[0]");
    pool.give_job(std::string(kMaxJobNameBytes + 1, 'j'));
    const std::vector<std::string> branches(kMaxBranches + 1, std::string(64, '0'));
    pool.tell("mining.notify",
              Json{"j", branches[0], "", "", branches, "20000000", "1d00ffff", "00000010"}.dump());
    EXPECT_FALSE(pool.work);
    EXPECT_EQ(std::count(pool.said.begin(), pool.said.end(), '\n'), 4);
    pool.give_job("a");
    EXPECT_EQ(pool.work.value().extranonce_bytes, 2U);
    EXPECT_DOUBLE_EQ(difficulty_of(pool.work->target), 1);
    for (int i = 0; i < 1000; ++i) {
        pool.stratum.receive("rubbish");
    }
    EXPECT_EQ(std::count(pool.said.begin(), pool.said.end(), '\n'), 20);
}

}  // namespace
}  // namespace noncegrid::mining
