// The batch kernels on a GPU.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "batch/device.hpp"
#include "cuda/driver.hpp"

namespace noncegrid::gpu {

/// A whole source file, whose kernel is named `batch_kernel`.
std::string batch_kernel_source(BatchKernel kernel);

/// Compiles `kernels` in parallel. The device can launch no others. Throws ResourceError.
std::shared_ptr<const BatchDevice> make_batch_device(const Context& context,
                                                     const std::vector<BatchKernel>& kernels);

}  // namespace noncegrid::gpu
