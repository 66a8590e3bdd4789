// Turns CUDA source into an image, the compiled code that the driver loads, and keeps it in the disk cache.
// Safe to call from many threads.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.hpp"
#include "cuda/driver.hpp"

namespace noncegrid::gpu {

/// The image if it has been compiled before, by this NVRTC.
std::optional<Bytes> cached_image(const std::string& source, int architecture);

/// The cached image, or a new one, which takes a second or more.
Bytes compile(const std::string& source, int architecture);

/// Throws ResourceError, with the cause, unless the device answers and an NVRTC can make code that it will
/// load.
void require_working_compiler(const DeviceInfo& device);

}  // namespace noncegrid::gpu
