// NVRTC, loaded on first use. It needs no GPU. Failures are thrown as ResourceError.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace noncegrid::gpu {

/// Such as "13.0".
std::string nvrtc_version();

/// Machine code for sm_`architecture`; or, for a GPU newer than NVRTC, PTX that the driver finishes.
Bytes nvrtc_compile(const std::string& source, int architecture, const std::vector<std::string>& options);

}  // namespace noncegrid::gpu
