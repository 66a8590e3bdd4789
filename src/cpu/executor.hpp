// Runs launches on one thread, with an engine's kernels.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cpu/kernels/lane_kernel.hpp"
#include "cpu/sha/kept_states.hpp"
#include "cpu/sha/kernel.hpp"
#include "grid/executor.hpp"

namespace noncegrid {

struct EngineKernels {
    std::string name;
    /// The general kernel, which can run any launch.
    LaneKernel (*lanes)(HashKind);
    /// The tuned kernel, or null for a hash that has none. It is preferred for every launch that it can run.
    std::unique_ptr<ShaKernel> (*sha)(HashKind);
};

/// `engine_for` gives the engine that is to compute a hash.
std::unique_ptr<Executor> make_kernel_executor(std::function<EngineKernels(HashKind)> engine_for,
                                               std::shared_ptr<KeptStates> kept);

}  // namespace noncegrid
