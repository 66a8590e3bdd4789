// Runs launches on an engine's kernels: it cuts the rectangle into tiles, writes the digits and gathers the
// hits.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cpu/kept_states.hpp"
#include "cpu/kernels/kernel.hpp"
#include "grid/executor.hpp"

namespace noncegrid {

using MakeKernel = std::unique_ptr<Kernel> (*)(HashKind);

struct EngineKernels {
    std::string name;
    MakeKernel usual;
    /// If set, it takes the launches with a block whose schedule is shared or constant.
    MakeKernel for_rounds = nullptr;
};

/// `engine_for` gives the engine that is to compute a hash.
std::unique_ptr<Executor> make_kernel_executor(std::function<EngineKernels(HashKind)> engine_for,
                                               std::shared_ptr<KeptStates> kept);

}  // namespace noncegrid
