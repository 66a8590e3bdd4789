// NVRTC, loaded on first use. It needs no GPU. Failures are thrown as ResourceError.
// Of those installed, each architecture gets the first that suits it and this machine's driver.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace noncegrid::gpu {

/// None that is installed suits. The message says how to get one.
class NoNvrtc : public ResourceError {
public:
    explicit NoNvrtc(const std::string& message, const char* remedy = nullptr)
        : ResourceError(message), package(remedy) {}

    /// The distribution's package that would suit, or null.
    const char* package;
};

/// Such as "13.0". Without an architecture, that of the first NVRTC that suits the driver.
std::string nvrtc_version(std::optional<int> architecture = std::nullopt);

/// Machine code for sm_`architecture`; or, for a GPU newer than NVRTC, PTX that the driver finishes.
Bytes nvrtc_compile(const std::string& source, int architecture, const std::vector<std::string>& options);

}  // namespace noncegrid::gpu
