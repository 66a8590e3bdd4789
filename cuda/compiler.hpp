// Turns CUDA source into an image, the compiled code that the driver loads, and keeps it in the disk cache.
// Safe to call from many threads.
#pragma once

#include <optional>
#include <string>

#include "base/bytes.hpp"
#include "base/numbers.hpp"
#include "cuda/driver.hpp"

namespace noncegrid::gpu {

/// The image if it has been compiled before, by this NVRTC.
std::optional<Bytes> cached_image(const std::string& source, int architecture);

/// The cached image, or a new one, which takes some tenths of a second.
Bytes compile(const std::string& source, int architecture);
/// A new image, without the cache.
Bytes compile_for_one_use(const std::string& source, int architecture);

/// Waits until no image is on its way into the cache, or `patience` has passed.
void let_compilations_finish(Seconds patience);

/// Throws ResourceError, with the cause, unless the device answers and an NVRTC can make code that it will
/// load.
void require_working_compiler(const DeviceInfo& device);

}  // namespace noncegrid::gpu
