// Cuts leases into launches for an executor, and puts their hits back together.
#pragma once

#include <memory>
#include <set>

#include "grid/executor.hpp"
#include "grid/frame_cache.hpp"
#include "job/backend.hpp"

namespace noncegrid {

class GridBackend : public Backend {
public:
    explicit GridBackend(std::unique_ptr<Executor> executor,
                         std::shared_ptr<FrameCache> cache = std::make_shared<FrameCache>());

    BackendInfo info(HashKind hash) const override { return executor_->info(hash); }
    ScanReport scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                    const std::stop_token& stop) override;

private:
    class Scan;

    std::unique_ptr<Executor> executor_;
    std::shared_ptr<FrameCache> cache_;
    /// The kernels that have passed their known-answer test.
    std::set<std::uint64_t> proven_;
};

/// The hashes of a full launch. Where that would be a little short of rows for one column of a GPU's threads,
/// it is up to twice the policy's size.
double launch_hashes(const Frame& frame, const LaunchPolicy& policy);

/// The part of `range` to hash next: about `hashes` of its first indices. It ends with a whole row of the
/// grid if it is long enough for one, and stops where the nonce's length or its fixed digits change.
Range next_step(const Frame& frame, Range range, double hashes, const LaunchPolicy& policy);

}  // namespace noncegrid
