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
    LaneKernel (*lanes)(HashKind);
    /// It takes the launches that it can.
    std::unique_ptr<ShaKernel> (*sha)(HashKind);
    /// If set, it takes those of them with a block whose schedule is shared or constant.
    std::unique_ptr<ShaKernel> (*sha_for_rounds)(HashKind) = nullptr;
};

/// `engine_for` gives the engine that is to compute a hash.
std::unique_ptr<Executor> make_kernel_executor(std::function<EngineKernels(HashKind)> engine_for,
                                               std::shared_ptr<KeptStates> kept);

}  // namespace noncegrid
