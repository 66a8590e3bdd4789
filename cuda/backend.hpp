// The CUDA back end: one GPU, running the generated 2D search kernel.
#pragma once

#include <memory>

#include "cuda/kernel_store.hpp"
#include "job/backend.hpp"

namespace noncegrid::gpu {

/// Throws ResourceError if NVRTC is missing, and InputError for a block beyond the device's limits.
std::unique_ptr<Backend> make_backend(const Context& context, const KernelChoice& choice = {});
/// The same, with kernels for that device which may be compiling already.
std::unique_ptr<Backend> make_backend(const Context& context, const std::shared_ptr<KernelStore>& kernels);

}  // namespace noncegrid::gpu
