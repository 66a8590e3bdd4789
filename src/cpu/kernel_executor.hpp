// Runs launches on an engine's kernels: it cuts the rectangle into tiles, writes the digits and gathers the
// hits.
#pragma once

#include <memory>
#include <string>

#include "cpu/kernels/kernel.hpp"
#include "plan/executor.hpp"

namespace noncegrid {

using MakeKernel = std::unique_ptr<Kernel> (*)(HashKind);

std::unique_ptr<Executor> make_kernel_executor(std::string engine, MakeKernel make_kernel);

}  // namespace noncegrid
