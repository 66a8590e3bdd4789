// Turns CUDA source into an image, the compiled code that the driver loads, and keeps it in the disk cache.
// Safe to call from many threads.
#pragma once

#include <future>
#include <optional>
#include <string>
#include <thread>

#include "base/bytes.hpp"
#include "cuda/driver.hpp"

namespace noncegrid::gpu {

/// The image if it has been compiled before, by this NVRTC.
std::optional<Bytes> cached_image(const std::string& source, int architecture);

/// The cached image, or a new one, which takes some tenths of a second.
Bytes compile(const std::string& source, int architecture);

/// A compilation on a thread of its own. The destructor waits for that thread.
struct Compilation {
    std::shared_future<Bytes> image;
    /// None if the same compilation was under way already, as for a second GPU of one model.
    std::jthread thread;
};

/// Unless `is_cached`, the disk cache is neither read nor written.
Compilation start_compilation(const std::string& source, int architecture, bool is_cached);

/// Whether any started compilation has yet to put its image in the cache, and will be able to.
bool cache_awaits_an_image();

/// Throws ResourceError, with the cause, unless the device answers and an NVRTC can make code that it will
/// load.
void require_working_compiler(const DeviceInfo& device);

}  // namespace noncegrid::gpu
