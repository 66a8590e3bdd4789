#include "cuda/compiler.hpp"

#include <fmt/core.h>

#include "cuda/cache.hpp"
#include "cuda/nvrtc.hpp"

namespace noncegrid::gpu {
namespace {

/// No fast math: some kernels shift words as denormal numbers.
const char* const kLanguageOption = "--std=c++17";

std::string image_key(const std::string& source, int architecture) {
    return fmt::format("image NVRTC {} sm_{} {}\n{}", nvrtc_version(), architecture, kLanguageOption, source);
}

}  // namespace

std::optional<Bytes> cached_image(const std::string& source, int architecture) {
    return read_cache(image_key(source, architecture));
}

Bytes compile(const std::string& source, int architecture) {
    if (auto image = cached_image(source, architecture)) {
        return std::move(*image);
    }
    Bytes image = nvrtc_compile(source, architecture, {kLanguageOption});
    write_cache(image_key(source, architecture), image);
    return image;
}

void require_working_compiler(const DeviceInfo& device) {
    if (std::stoi(nvrtc_version()) > device.driver_version / 1000) {
        throw ResourceError(
            fmt::format("NVRTC {} is too new for a driver of CUDA {}; update the driver, or set CUDA_HOME to "
                        "an older Toolkit",
                        nvrtc_version(), device.driver_name()));
    }
    nvrtc_compile("__global__ void nothing() {}", device.model.architecture, {kLanguageOption});
}

}  // namespace noncegrid::gpu
