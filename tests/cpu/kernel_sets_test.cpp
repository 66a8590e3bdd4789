#include "cpu/kernel_sets.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>

#include "base/error.hpp"
#include "tests/cpu/every_kernel_set.hpp"
#include "tests/support/exact_hits.hpp"

namespace noncegrid {
namespace {

std::vector<KernelSetCase> kernel_set_cases() {
    std::vector<KernelSetCase> cases;
    for (const KernelSetInfo& set : kernel_sets()) {
        for (const HashKind hash : set.hashes) {
            cases.push_back({set, hash});
        }
    }
    return cases;
}

std::string kernel_set_case_name(const testing::TestParamInfo<KernelSetCase>& info) {
    std::string name = info.param.set.name + "_" + std::string(traits(info.param.hash).name);
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
}

INSTANTIATE_TEST_SUITE_P(Cpu, EveryKernelSet, testing::ValuesIn(kernel_set_cases()), kernel_set_case_name);

TEST_P(EveryKernelSet, FindsExactlyTheHitsOfOpenSsl) {
    const std::string set = choose_kernel_set(GetParam().hash, GetParam().set.name);
    const auto backend = make_cpu_backend(set, std::make_shared<FrameCache>());
    EXPECT_EQ(backend->info(GetParam().hash).engine, GetParam().set.name);
    for (const test::ExactHitCheck& check : test::exact_hit_checks()) {
        SCOPED_TRACE(check.name);
        check.run(*backend, {GetParam().hash});
    }
}

TEST(KernelSetChoice, AnUnknownNameIsRefusedWithTheKnownOnes) {
    EXPECT_THAT([] { choose_kernel_set(HashKind::sha256, "mmx"); },
                testing::ThrowsMessage<InputError>(testing::ContainsRegex("mmx. is not one of .*portable")));
}

TEST(KernelSetChoice, AcceptsExactlyTheUsableSetsThatHaveTheHash) {
    for (const KernelSetInfo& set : kernel_sets()) {
        if (set.usable && set.name != "sha-ni" && set.name != "arm-sha" && set.name != "mixed") {
            EXPECT_EQ(choose_kernel_set(HashKind::sha512, set.name), set.name);
        } else {
            EXPECT_THROW(choose_kernel_set(HashKind::sha512, set.name), InputError) << set.name;
        }
    }
}

#if defined(__aarch64__)
TEST(KernelSetChoice, TakesArmsShaInstructionsIfTheProcessorHasThem) {
    std::vector<KernelSetInfo> sets = kernel_sets();
    for (const bool has_them : {true, false}) {
        sets[0].usable = has_them;
        EXPECT_EQ(fastest_kernel_set(sets, HashKind::sha1), has_them ? "arm-sha" : "portable");
        EXPECT_EQ(fastest_kernel_set(sets, HashKind::sha256d), has_them ? "arm-sha" : "portable");
        EXPECT_EQ(fastest_kernel_set(sets, HashKind::sha512), "portable");
    }
}
#elif defined(__x86_64__)
/// The choices for SHA-256, double SHA-256, SHA-1 and SHA-512 on a processor with these kernel sets.
std::vector<std::string> choices_among(const std::vector<std::string>& usable) {
    std::vector<KernelSetInfo> sets = kernel_sets();
    for (KernelSetInfo& set : sets) {
        set.usable = set.name == "portable" || std::count(usable.begin(), usable.end(), set.name) > 0;
    }
    std::vector<std::string> choices;
    for (const HashKind hash : {HashKind::sha256, HashKind::sha256d, HashKind::sha1, HashKind::sha512}) {
        choices.push_back(fastest_kernel_set(sets, hash));
    }
    return choices;
}

TEST(KernelSetChoice, IsTheFastestThatTheProcessorHasForEachHash) {
    using testing::Each;
    using testing::ElementsAre;
    EXPECT_THAT(choices_among({"avx512", "sha-ni", "avx2"}), Each("avx512"));
    EXPECT_THAT(choices_among({"sha-ni", "avx2"}), ElementsAre("sha-ni", "sha-ni", "avx2", "avx2"));
    EXPECT_THAT(choices_among({"sha-ni"}), ElementsAre("sha-ni", "sha-ni", "sha-ni", "portable"));
    EXPECT_THAT(choices_among({"avx2"}), Each("avx2"));
    EXPECT_THAT(choices_among({}), Each("portable"));
}

TEST(KernelSetChoice, GivesASieveTheWidestVectorsThatTheProcessorHas) {
    // The lane kernel asks for as many y as fill half of its lanes.
    const auto half_lanes = [](const std::string& set) {
        return make_cpu_executor(set)->launch_policy(HashKind::sha256, true).split.fewest_shared_y;
    };
    for (const KernelSetInfo& set : kernel_sets()) {
        if (set.usable) {
            EXPECT_GE(half_lanes(""), half_lanes(set.name)) << set.name;
        }
    }
}

TEST(KernelSetChoice, MixesShaExtensionsWithAvx512OnlyOnAmdFamily25) {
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
