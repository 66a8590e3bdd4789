#include "cpu/engines.hpp"
#include "cuda/backend.hpp"
#include "engine/controller.hpp"
#include "tests/support/kernels/gpu.hpp"
#include "tests/support/kernels/kernel_variants.hpp"

namespace noncegrid {
namespace {

using HashAndCase = std::tuple<HashKind, std::size_t>;

class SearchKernelCase : public test::OnGpu, public testing::WithParamInterface<HashAndCase> {
protected:
    static HashKind hash() { return std::get<0>(GetParam()); }
    static std::size_t nth() { return std::get<1>(GetParam()); }
};

std::string hash_and_case_name(const testing::TestParamInfo<HashAndCase>& info) {
    return std::string(traits(std::get<0>(info.param)).name) + "_" + std::to_string(std::get<1>(info.param));
}

auto every_hash_and(std::size_t cases) {
    return testing::Combine(testing::ValuesIn(kHashKinds), testing::Range<std::size_t>(0, cases));
}

using ExactHitsOnGpu = SearchKernelCase;

TEST_P(ExactHitsOnGpu, SpecialisedShapes) {
    // Each case of a sweep is a compilation of a second or more.
    test::exact_hit_checks()[nth()].run(*gpu::make_backend(gpu::Context(0), {.generic = false}),
                                        {.hash = hash(), .stride = 61});
}

TEST_P(ExactHitsOnGpu, GenericShape) {
    test::exact_hit_checks()[nth()].run(*gpu::make_backend(gpu::Context(0), {.generic = true}), {hash()});
}

INSTANTIATE_TEST_SUITE_P(Search, ExactHitsOnGpu, every_hash_and(test::exact_hit_checks().size()),
                         hash_and_case_name);

using SwitchesOnGpu = SearchKernelCase;

TEST_P(SwitchesOnGpu, ChangeNoHit) {
    const KernelChoice choice{.tuning = test::tuning_variants()[nth()], .generic = false};
    test::expect_exact_hits_on_main_layouts(*gpu::make_backend(gpu::Context(0), choice), hash());
}

INSTANTIATE_TEST_SUITE_P(Search, SwitchesOnGpu, every_hash_and(test::tuning_variants().size()),
                         hash_and_case_name);

using SearchOnGpu = test::OnGpu;

TEST_F(SearchOnGpu, LosesNoHitWhenItsBufferOverflows) {
    test::expect_exact_hits_through_overflow(
        *gpu::make_backend(gpu::Context(0), {.hit_capacity = test::kTinyHitCapacity}));
}

TEST_F(SearchOnGpu, RefusesABlockBeyondTheDevicesLimit) {
    EXPECT_THROW(gpu::make_backend(gpu::Context(0), {.block = Dim3{64, 64, 1}}), InputError);
}

TEST_F(SearchOnGpu, TwoContextsOnOneCardSearchNoRangeTwiceAndMissNone) {
    const HashKind hash = HashKind::sha256;
    const auto space = fastest_space(hash, {Alphabet::named("alnum")}, 3, 0);
    const auto job =
        std::make_shared<const Job>(Job{{hash, {"two"}, {}, {space}}, Target::leading_zeros(32, 14)});
    const Range range{5, 40'000'000};
    std::vector<Hit> found;
    const auto collect = [&](std::span<const Solution> solutions) {
        for (const Solution& solution : solutions) {
            found.push_back(solution.hit());
        }
    };
    Workforce workforce;
    for (int i = 0; i < 2; ++i) {
        const std::shared_ptr<Backend> backend = gpu::make_backend(gpu::Context(0), {.generic = false});
        test::scan_all(*backend, messages_of(job), {.range = {0, 9}, .filter = job->target.implied_filter()});
        workforce.recruits.push_back({backend});
    }
    const Outcome outcome =
        Controller({job, Shard(range), {.solutions = std::nullopt}}, {collect}).run(workforce);

    const auto cpu = make_cpu_backend(choose_engine(hash, {}), std::make_shared<FrameCache>());
    EXPECT_EQ(found, test::scan_all(*cpu, messages_of(job),
                                    {.range = range, .filter = job->target.implied_filter()}));
    EXPECT_TRUE(outcome.progress.hashes == range.size());
    EXPECT_EQ(outcome.progress.devices.at(0).workers, 2);
}

}  // namespace
}  // namespace noncegrid
