#include <dlfcn.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "base/subprocess.hpp"
#include "bench/suite.hpp"
#include "cuda/compiler.hpp"
#include "cuda/emitter.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/search_kernel.hpp"
#include "grid/grid_backend.hpp"
#include "search/explanation.hpp"
#include "tests/cuda/ptx_as_cpp.hpp"
#include "tests/support/exact_hits.hpp"
#include "tests/support/kernels/gpu.hpp"

namespace noncegrid {
namespace {

/// Compiles the very source that NVRTC would get with the host's compiler, its PTX instruction by
/// instruction, and feeds it as the GPU's back end does.
class HostCompiledExecutor : public Executor {
public:
    HostCompiledExecutor(Tuning tuning, bool generic, int architecture)
        : tuning_(std::move(tuning)), generic_(generic), architecture_(architecture) {}

    BackendInfo info(HashKind /*hash*/) const override { return {}; }
    LaunchPolicy launch_policy(HashKind hash) const override {
        return {.split = is_bitwise(hash) ? SplitPolicy{.fewest_y = 4, .most_y = 4} : SplitPolicy{}};
    }

    std::optional<std::uint64_t> prepare(const Launch& launch) override {
        const Shape shape = generic_ ? generic_shape(launch) : specialised_shape(launch);
        if (!library_ || shape != plan_->shape) {
            plan_.emplace(shape, tuning_);
            compile_and_load();
        }
        return 0;
    }

    void submit(const Launch& launch, std::uint64_t /*kernel*/) override {
        const SearchGeometry geometry =
            search_geometry(launch, tuning_.block, tuning_.candidates_per_thread,
                            {.multiprocessors = 1, .threads_per_multiprocessor = 64});
        const Bytes digits = gpu::pack_digits(*launch.frame);
        const Bytes heads = gpu::pack_heads(launch);
        const Bytes job = gpu::pack_job_values(plan_->program, launch);
        std::vector<DeviceHit> hits(1 + std::size_t{launch.candidates()} * launch.y.count);
        SearchArguments arguments = gpu::search_arguments(launch, geometry, hits.size() - 1);
        arguments.digits = reinterpret_cast<const DeviceDigit*>(digits.data());
        arguments.heads = heads.data();
        arguments.tail = gpu::tail_bytes(*launch.frame).data();
        arguments.hits = hits.data();
        const unsigned long long aborted = 0;
        arguments.aborted = &aborted;
        using Entry = void (*)(unsigned, unsigned, const SearchArguments*, const void*);
        reinterpret_cast<Entry>(dlsym(library_.get(), "run_search"))(geometry.grid.x, geometry.grid.y,
                                                                     &arguments, job.data());
        hits_.clear();
        for (unsigned i = 1; i <= hits[0].candidate; ++i) {
            hits_.push_back({hits[i].candidate, hits[i].y});
        }
    }

    std::optional<std::vector<GridHit>> collect(const std::stop_token& /*stop*/) override { return hits_; }

private:
    void compile_and_load() {
        const std::string path =
            testing::TempDir() + plan_->shape.key() + "-" + std::to_string(getpid()) + ".so";
        const ProgramResult compiler = run_program(
            {NONCEGRID_COMPILER, "-std=c++17", "-shared", "-fPIC", "-fvisibility=hidden", "-w", "-include",
             NONCEGRID_HOST_CUDA, "-o", path, "-x", "c++", "-"},
            test::ptx_as_cpp(emit_search_kernel(*plan_, architecture_)) + "HOST_CUDA_ENTRY\n", 1 << 20);
        library_ = {compiler.status == 0 ? dlopen(path.c_str(), RTLD_NOW) : nullptr,
                    [](void* library) { library != nullptr ? dlclose(library) : 0; }};
        std::filesystem::remove(path);
        if (!library_) {
            throw std::runtime_error("the emitted source does not compile: " + compiler.errors);
        }
    }

    Tuning tuning_;
    bool generic_;
    int architecture_;
    std::optional<KernelPlan> plan_;
    std::shared_ptr<void> library_;
    std::vector<GridHit> hits_;
};

void expect_exact_on_host(const char* tuning, bool generic, const Messages& messages, Range range,
                          int architecture = 90) {
    GridBackend backend(
        std::make_unique<HostCompiledExecutor>(Tuning::from_key(tuning), generic, architecture));
    Lease lease{.range = range, .filter = test::leading_zeros(messages.hash, 5)};
    if (messages.prefixes.size() == 3) {
        lease.messages = {0, 2};
    }
    test::expect_exact_hits(backend, std::make_shared<const Messages>(messages), lease);
}

TEST(EmittedSource, WithASharedScheduleFindsExactHitsAsHostCode) {
    const NonceSpace space = fastest_space(HashKind::sha256, {Alphabet::named("digits")}, 3, 0);
    expect_exact_on_host("1111-r1846-s0-b4x1x1-t64-c2-m0-z9", false, {HashKind::sha256, {"abc"}, "", {space}},
                         {500, 11500});
}

TEST(EmittedSource, WithADoubleHashAndATailBlockAndWithoutDp4aFindsExactHitsAsHostCode) {
    const NonceSpace space = NonceSpace::binary(4, std::endian::little);
    expect_exact_on_host("1111-r1-s5-b2x2x2-t7-c1-m0-o9.3.1", false,
                         {HashKind::sha256d, {Bytes(54, 'p')}, "", {space}}, {65000, 67000},
                         /*architecture=*/60);
}

TEST(EmittedSource, ForSha1WithManyMessagesFindsExactHitsAsHostCode) {
    const NonceSpace space = fastest_space(HashKind::sha1, {Alphabet::named("digits")}, 3, 0);
    expect_exact_on_host("1111-r0-s0-b3x1x1-t64-c1-m0", false,
                         {HashKind::sha1, {"one", "two", "six"}, "", {space}}, {500, 3500});
}

TEST(EmittedSource, OfTheGenericShapeWithALoopedTailFindsExactHitsAsHostCode) {
    const NonceSpace space = NonceSpace::padded(Alphabet::named("digits"), 9);
    expect_exact_on_host("1100-r0-s0-b5x1x1-t64-c1-m0", true,
                         {HashKind::sha512, {"abc"}, Bytes(300, 's'), {space}}, {900, 2100});
}

TEST(EmittedSource, ForMd5FindsExactHitsAsHostCode) {
    const NonceSpace space = NonceSpace::padded(Alphabet::named("digits"), 9);
    expect_exact_on_host("1111-r0-s0-b5x1x1-t64-c4-m0-o1.4.0", false,
                         {parse_hash_kind("md5"), {"abc"}, "", {space}}, {900, 9100});
}

TEST(EmittedSource, WithALoopOfRoundsInsideTheTailsLoopFindsExactHitsAsHostCode) {
    const NonceSpace space = NonceSpace::padded(Alphabet("abcd"), 9);
    expect_exact_on_host("1111-r0-s0-b5x1x1-t64-c1-m0", true,
                         {HashKind::keccak256, {"abc"}, Bytes(300, 's'), {space}}, {900, 1500});
}

TEST(EmittedSource, SlicedAcrossWarpsWithAChainFindsExactHitsAsHostCode) {
    const NonceSpace space = NonceSpace::padded(Alphabet("abcd"), 9);
    expect_exact_on_host("1111-r0-s0-b32x2x1-t3-c1-m0-w3", false,
                         {HashKind::keccak256, {"abc"}, "", {space}, {{"xy", 12, 20, "z"}}}, {800, 999});
}

TEST(EmittedSource, SlicedWithManyMessagesAndATailFindsExactHitsAsHostCode) {
    const NonceSpace space = NonceSpace::padded(Alphabet("abcd"), 9);
    for (const bool generic : {false, true}) {
        expect_exact_on_host("1111-r0-s0-b32x1x1-t2-c1-m0-w1", generic,
                             {HashKind::keccak256, {"one", "two", "six"}, Bytes(140, 's'), {space}},
                             {800, 919});
    }
}

class EveryArchitecture : public test::WithNvrtc, public testing::WithParamInterface<int> {};

TEST_P(EveryArchitecture, NvrtcCompilesTheSearchKernel) {
    // Each hash once, over the architectures; the first job uses the most instructions that depend on them.
    std::map<int, std::size_t> job{{75, 8}, {80, 6}, {86, 5}, {89, 1}, {100, 7}};
    const Shape shape = explain(standard_suite()[job[GetParam()]].request, {BackendKind::emulate}).shape;
    Tuning tuning = default_tuning(shape, {GetParam(), false});
    tuning.round_styles = "14";
    const Bytes image =
        gpu::nvrtc_compile(emit_search_kernel({shape, tuning}, GetParam()), GetParam(), {"--std=c++17"});
    EXPECT_NE(image.find("search"), Bytes::npos);
}

using Compiler = test::WithNvrtc;

TEST_F(Compiler, IsRefusedForADriverOrGpuThatIsTooOld) {
    EXPECT_NO_THROW(gpu::require_working_compiler({.model = {80}, .driver_version = 99000}));
    EXPECT_THROW(gpu::require_working_compiler({.model = {80}, .driver_version = 10020}), ResourceError);
    EXPECT_THROW(gpu::require_working_compiler({.model = {20}, .driver_version = 99000}), ResourceError);
}

INSTANTIATE_TEST_SUITE_P(Cuda, EveryArchitecture, testing::Values(75, 80, 86, 89, 90, 100, 120),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace noncegrid
