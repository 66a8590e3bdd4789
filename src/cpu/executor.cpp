#include "cpu/executor.hpp"

#include <map>

#include "base/numbers.hpp"
#include "cpu/lane_sweep.hpp"
#include "cpu/sha/sweep.hpp"

namespace noncegrid {
namespace {

constexpr double kLaunchSeconds = 0.03;
/// The speed that is assumed until launches have been timed: that of the slowest engine on a slow processor.
constexpr double kFirstBlocksPerSecond = 4e6;

class KernelExecutor : public Executor {
public:
    KernelExecutor(std::function<EngineKernels(HashKind)> engine_for, std::shared_ptr<KeptStates> kept)
        : engine_for_(std::move(engine_for)), kept_(std::move(kept)) {}

    BackendInfo info(HashKind hash) const override { return {"cpu", "cpu", engine_for_(hash).name}; }

    LaunchPolicy launch_policy(HashKind hash) const override {
        const ForOneHash& own = of(hash);
        // A CPU's launch is small, so y is kept short enough to leave many x to share the work for each y.
        // The lane kernel fills its lanes with y alone, so there a long tail must not shrink y.
        return {.split = {.most_y = 1 << 14, .long_tail_shrinks_y = own.sha != nullptr},
                .launch_blocks = kLaunchSeconds * own.recent_blocks / own.recent_seconds};
    }

    /// Nothing needs compiling. The number names the kernel and the path through its code, so that each path
    /// gets a known-answer test of its own.
    std::optional<std::uint64_t> prepare(const Launch& launch) override {
        const ShaKernel* sha = sha_kernel_for(*launch.frame);
        const std::uint64_t kind =
            2 * static_cast<std::uint64_t>(launch.frame->hash) + (sha != nullptr ? 1 : 0);
        return kind << 48 | (sha != nullptr ? sha_code_path(*sha, launch) : lane_code_path(launch));
    }

    void submit(const Launch& launch, std::uint64_t code_path) override {
        launch_ = &launch;
        code_path_ = code_path;
    }

    std::optional<std::vector<GridHit>> collect(const std::stop_token& stop) override {
        const Launch& launch = *launch_;
        ForOneHash& own = of(launch.frame->hash);
        const auto start = Clock::now();
        ShaKernel* sha = sha_kernel_for(*launch.frame);
        std::vector<GridHit> hits = sha != nullptr
                                        ? sweep_sha(*sha, *kept_, launch, code_path_, stop)
                                        : sweep_lanes(own.engine.lanes(launch.frame->hash), launch, stop);
        if (!stop.stop_requested()) {
            const double seconds = Seconds(Clock::now() - start).count();
            const double kept = kLaunchSeconds / (kLaunchSeconds + seconds);
            own.recent_blocks =
                kept * (own.recent_blocks + launch.frame->cost() * launch.candidates() * launch.y.count);
            own.recent_seconds = kept * (own.recent_seconds + seconds);
        }
        return hits;
    }

private:
    struct ForOneHash {
        EngineKernels engine;
        std::unique_ptr<ShaKernel> sha;
        /// The time and work of recent launches, with older ones counting for less. Their ratio sizes the
        /// next launch: engines, processors and shapes differ too much for a fixed size.
        double recent_seconds = 1e-3;
        double recent_blocks = kFirstBlocksPerSecond * recent_seconds;
    };

    ForOneHash& of(HashKind hash) const {
        if (!hashes_.contains(hash)) {
            const EngineKernels engine = engine_for_(hash);
            hashes_[hash] = {engine, engine.sha(hash)};
        }
        return hashes_[hash];
    }

    ShaKernel* sha_kernel_for(const Frame& frame) const {
        return sha_kernel_follows_links(frame) ? of(frame.hash).sha.get() : nullptr;
    }

    std::function<EngineKernels(HashKind)> engine_for_;
    std::shared_ptr<KeptStates> kept_;
    mutable std::map<HashKind, ForOneHash> hashes_;
    const Launch* launch_ = nullptr;
    std::uint64_t code_path_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_kernel_executor(std::function<EngineKernels(HashKind)> engine_for,
                                               std::shared_ptr<KeptStates> kept) {
    return std::make_unique<KernelExecutor>(std::move(engine_for), std::move(kept));
}

}  // namespace noncegrid
