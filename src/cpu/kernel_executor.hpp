// Runs launches on an engine's kernels: it cuts the rectangle into tiles, writes the digits and gathers the
// hits.
#pragma once

#include <memory>
#include <string>

#include "cpu/kept_states.hpp"
#include "cpu/kernels/kernel.hpp"
#include "plan/executor.hpp"

namespace noncegrid {

using MakeKernel = std::unique_ptr<Kernel> (*)(HashKind);

struct EngineKernels {
    MakeKernel usual;
    /// If set, it takes the launches with a block whose schedule is shared or constant.
    MakeKernel for_rounds = nullptr;
};

std::unique_ptr<Executor> make_kernel_executor(std::string engine, EngineKernels makers,
                                               std::shared_ptr<KeptStates> kept);

}  // namespace noncegrid
