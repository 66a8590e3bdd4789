// Turns CUDA source into a loadable image, through the disk cache. Safe to call from many threads.
#pragma once

#include <optional>
#include <string>

#include "core/bytes.hpp"

namespace noncegrid::gpu {

/// The image if it has been compiled before, by this NVRTC.
std::optional<Bytes> cached_image(const std::string& source, int architecture);

/// The cached image, or a new one, which takes a second or more.
Bytes compile(const std::string& source, int architecture);

}  // namespace noncegrid::gpu
