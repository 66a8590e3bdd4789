#include "cpu/engines.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "tests/cpu/every_engine.hpp"
#include "tests/support/exact_hits.hpp"

namespace noncegrid {
namespace {

std::vector<EngineCase> engine_cases() {
    std::vector<EngineCase> cases;
    for (const EngineInfo& engine : cpu_engines()) {
        for (const HashKind hash : engine.hashes) {
            cases.push_back({engine, hash});
        }
    }
    return cases;
}

std::string engine_case_name(const testing::TestParamInfo<EngineCase>& info) {
    std::string name = info.param.engine.name + "_" + std::string(traits(info.param.hash).name);
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
}

INSTANTIATE_TEST_SUITE_P(Cpu, EveryEngine, testing::ValuesIn(engine_cases()), engine_case_name);

TEST_P(EveryEngine, FindsExactlyTheHitsOfOpenSsl) {
    const std::string engine = choose_engine(GetParam().hash, GetParam().engine.name);
    const auto backend = make_cpu_backend(engine, std::make_shared<FrameCache>());
    EXPECT_EQ(backend->info(GetParam().hash).engine, GetParam().engine.name);
    for (const test::ExactHitCheck& check : test::exact_hit_checks()) {
        SCOPED_TRACE(check.name);
        check.run(*backend, {GetParam().hash});
    }
}

TEST(EngineChoice, AnUnknownNameIsRefusedWithTheKnownOnes) {
    EXPECT_THAT([] { choose_engine(HashKind::sha256, "mmx"); },
                testing::ThrowsMessage<InputError>(testing::ContainsRegex("mmx. is not one of .*portable")));
}

TEST(EngineChoice, AcceptsExactlyTheUsableEnginesThatHaveTheHash) {
    for (const EngineInfo& engine : cpu_engines()) {
        if (engine.usable && engine.name != "sha-ni" && engine.name != "mixed") {
            EXPECT_EQ(choose_engine(HashKind::sha512, engine.name), engine.name);
        } else {
            EXPECT_THROW(choose_engine(HashKind::sha512, engine.name), InputError) << engine.name;
        }
    }
}

#if defined(__x86_64__)
/// The choices for SHA-256, double SHA-256, SHA-1 and SHA-512 on a processor with these engines.
std::vector<std::string> choices_among(const std::vector<std::string>& usable) {
    std::vector<EngineInfo> engines = cpu_engines();
    for (EngineInfo& engine : engines) {
        engine.usable =
            engine.name == "portable" || std::count(usable.begin(), usable.end(), engine.name) > 0;
    }
    std::vector<std::string> choices;
    for (const HashKind hash : {HashKind::sha256, HashKind::sha256d, HashKind::sha1, HashKind::sha512}) {
        choices.push_back(fastest_engine(engines, hash));
    }
    return choices;
}

TEST(EngineChoice, IsTheFastestThatTheProcessorHasForEachHash) {
    using testing::Each;
    using testing::ElementsAre;
    EXPECT_THAT(choices_among({"avx512", "sha-ni", "avx2"}), Each("avx512"));
    EXPECT_THAT(choices_among({"sha-ni", "avx2"}), ElementsAre("sha-ni", "sha-ni", "avx2", "avx2"));
    EXPECT_THAT(choices_among({"sha-ni"}), ElementsAre("sha-ni", "sha-ni", "sha-ni", "portable"));
    EXPECT_THAT(choices_among({"avx2"}), Each("avx2"));
    EXPECT_THAT(choices_among({}), Each("portable"));
}

TEST(EngineChoice, MixesShaExtensionsWithAvx512OnlyOnAmdFamily25) {
    std::ifstream cpuinfo("/proc/cpuinfo");
    const std::string text{std::istreambuf_iterator<char>(cpuinfo), {}};
    const bool is_family_25 = text.find("AuthenticAMD") != std::string::npos &&
                              text.find("cpu family\t: 25\n") != std::string::npos;
    const std::string for_sha256 = is_family_25 ? "mixed" : "avx512";
    EXPECT_THAT(choices_among({"mixed", "avx512", "sha-ni", "avx2"}),
                testing::ElementsAre(for_sha256, for_sha256, "avx512", "avx512"));
}
#endif

}  // namespace
}  // namespace noncegrid
