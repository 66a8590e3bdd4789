// The CUDA back end: one GPU, running the generated 2D search kernel.
#pragma once

#include <memory>

#include "cuda/driver.hpp"
#include "cuda/kernel_choice.hpp"
#include "job/backend.hpp"

namespace noncegrid::gpu {

/// Throws ResourceError if NVRTC is missing, and InputError for a block beyond the device's limits.
std::unique_ptr<Backend> make_backend(const Context& context, const KernelChoice& choice = {});

/// Compiles the kernel for `lease` into the disk cache, if the search looks long enough to need its own. It
/// needs no context, so it can run while one is being made.
void precompile(const DeviceInfo& device, const KernelChoice& choice,
                const std::shared_ptr<const Messages>& messages, const Lease& lease);

}  // namespace noncegrid::gpu
