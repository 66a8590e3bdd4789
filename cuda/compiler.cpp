#include "cuda/compiler.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "base/start_thread.hpp"
#include "cuda/cache.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/toolkit/nvrtc_library.hpp"

namespace noncegrid::gpu {
namespace {

/// Never add fast math. It flushes denormal numbers to zero, and ptx.cpp shifts words with them.
const char* const kLanguageOption = "--std=c++17";

/// By source and architecture.
using Images = std::map<std::pair<std::string, int>, std::shared_future<Bytes>>;

/// The whole process's compilations for the cache that have not ended, with the lock that guards them.
std::pair<std::unique_lock<std::mutex>, Images&> images_on_their_way() {
    static std::mutex mutex;
    // Never destroyed: a thread may still use it at exit.
    static auto& images = *new Images;
    std::unique_lock lock(mutex);
    std::erase_if(images, [](const auto& entry) {
        return entry.second.wait_for(Seconds(0)) == std::future_status::ready;
    });
    return {std::move(lock), images};
}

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
    Bytes image = nvrtc_compile(source, architecture, {kLanguageOption});
    write_cache(image_key(source, architecture), image);
    return image;
}

Compilation start_compilation(const std::string& source, int architecture, bool is_cached) {
    std::packaged_task<Bytes()> task([=] {
        return is_cached ? compile(source, architecture)
                         : nvrtc_compile(source, architecture, {kLanguageOption});
    });
    const std::shared_future<Bytes> image = task.get_future();
    if (is_cached) {
        const auto [lock, images] = images_on_their_way();
        if (const auto [entry, is_new] = images.try_emplace({source, architecture}, image); !is_new) {
            return {entry->second};
        }
    }
    return {image, start_thread(std::move(task))};
}

bool cache_awaits_an_image() {
    return !images_on_their_way().second.empty() && cache_can_be_written();
}

void require_working_compiler(const DeviceInfo& device) {
    if (!device.fault.empty()) {
        throw ResourceError(device.fault);
    }
    choose_nvrtc({device.driver_version, device.model.architecture});
}

}  // namespace noncegrid::gpu
