#include "cuda/compiler.hpp"

#include <fmt/core.h>

#include <mutex>
#include <shared_mutex>

#include "cuda/cache.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/toolkit/nvrtc_library.hpp"

namespace noncegrid::gpu {
namespace {

/// Never add fast math. It flushes denormal numbers to zero, and ptx.cpp shifts words with them.
const char* const kLanguageOption = "--std=c++17";

/// Each compilation holds a shared lock on it.
std::shared_timed_mutex compilations;

std::string image_key(const std::string& source, int architecture) {
    return fmt::format("image NVRTC {} sm_{} {}\n{}", nvrtc_version(architecture), architecture,
                       kLanguageOption, source);
}

}  // namespace

std::optional<Bytes> cached_image(const std::string& source, int architecture) {
    return read_cache(image_key(source, architecture));
}

Bytes compile(const std::string& source, int architecture) {
    if (auto image = cached_image(source, architecture)) {
        return std::move(*image);
    }
    const std::shared_lock compiling(compilations);
    Bytes image = compile_for_one_use(source, architecture);
    write_cache(image_key(source, architecture), image);
    return image;
}

Bytes compile_for_one_use(const std::string& source, int architecture) {
    return nvrtc_compile(source, architecture, {kLanguageOption});
}

void let_compilations_finish(Seconds patience) {
    const std::unique_lock none_left(compilations, patience);
}

void require_working_compiler(const DeviceInfo& device) {
    if (!device.fault.empty()) {
        throw ResourceError(device.fault);
    }
    choose_nvrtc({device.driver_version, device.model.architecture});
}

}  // namespace noncegrid::gpu
