#include "search/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>
#include <utility>

#include "cpu/engines.hpp"
#include "cuda/backend.hpp"
#include "cuda/compiler.hpp"
#include "cuda/emulator.hpp"

namespace noncegrid {
namespace {

constexpr std::array<std::string_view, 4> kBackendNames{"auto", "cuda", "cpu", "emulate"};

std::string unusable_gpu(const gpu::DeviceInfo& device, const ResourceError& cause) {
    return fmt::format("gpu{} is unusable: {}", device.ordinal, cause.what());
}

std::vector<OpenBackend> open_gpus(const Hardware& hardware, const Notify& notify) {
    std::vector<std::pair<BackendOpener, std::future<std::shared_ptr<Backend>>>> opening;
    for (const gpu::DeviceInfo& device : chosen_gpus(hardware)) {
        const BackendOpener open = gpu_opener(device, hardware.kernel);
        opening.emplace_back(open, std::async(std::launch::async, open));
    }
    std::vector<OpenBackend> backends;
    for (auto& [open, backend] : opening) {
        try {
            backends.push_back({backend.get(), open});
        } catch (const ResourceError& error) {
            if (backends.empty() && &open == &opening.back().first) {
                throw;
            }
            notify(Severity::warning, error.what());
        }
    }
    return backends;
}

}  // namespace

unsigned Hardware::cpu_threads() const {
    return threads ? *threads : usable_cpu_threads();
}

std::vector<gpu::DeviceInfo> chosen_gpus(const Hardware& hardware) {
    std::vector<gpu::DeviceInfo> present = gpu::list_devices();
    std::vector<gpu::DeviceInfo> chosen;
    for (const int ordinal : hardware.devices) {
        if (ordinal >= std::ssize(present)) {
            throw InputError(
                fmt::format("--devices: there is no GPU {}; this machine has {}", ordinal, present.size()));
        }
        chosen.push_back(present[ordinal]);
    }
    chosen = chosen.empty() ? present : chosen;
    std::stable_partition(chosen.begin(), chosen.end(),
                          [](const gpu::DeviceInfo& device) { return device.fault.empty(); });
    return chosen;
}

gpu::DeviceInfo first_usable_gpu(const Hardware& hardware) {
    std::string first_cause;
    for (const gpu::DeviceInfo& device : chosen_gpus(hardware)) {
        try {
            gpu::require_working_compiler(device);
            return device;
        } catch (const ResourceError& error) {
            first_cause = first_cause.empty() ? unusable_gpu(device, error) : first_cause;
        }
    }
    throw ResourceError(first_cause);
}

BackendKind parse_backend_kind(std::string_view name) {
    for (std::size_t i = 0; i < kBackendNames.size(); ++i) {
        if (kBackendNames[i] == trim(name)) {
            return static_cast<BackendKind>(i);
        }
    }
    throw InputError(quote(name) + " is not one of auto, cuda, cpu, emulate");
}

std::string_view backend_name(BackendKind kind) {
    return kBackendNames[static_cast<std::size_t>(kind)];
}

void check_cpu_choice(const Hardware& hardware, HashKind hash) {
    naming("--engine", [&] { return choose_engine(hash, hardware.engine); });
    // With `auto` a bad --block is refused now, and not only in runs that last long enough for a GPU to join.
    if (hardware.backend != BackendKind::cpu) {
        naming("--block", [&] { require_block_fits(hardware.kernel.applied_to({}).block, {}); });
    }
}

BackendOpener gpu_opener(const gpu::DeviceInfo& device, const KernelChoice& kernel, GpuWarmUp warm_up) {
    naming("--block", [&] { require_block_fits(kernel.applied_to({}).block, device.limits); });
    return [device, kernel, warm_up = std::move(warm_up)]() -> std::shared_ptr<Backend> {
        try {
            // Making a context takes longest, so NVRTC is loaded and put to work meanwhile.
            auto context = std::async(std::launch::async, [&] { return gpu::Context(device.ordinal); });
            gpu::require_working_compiler(device);
            const auto kernels = std::make_shared<gpu::KernelStore>(device, kernel);
            if (warm_up) {
                warm_up(*kernels);
            }
            return gpu::make_backend(context.get(), kernels);
        } catch (const ResourceError& error) {
            throw ResourceError(unusable_gpu(device, error));
        }
    };
}

BackendOpener thread_opener(const Hardware& hardware) {
    return [hardware, cache = std::make_shared<FrameCache>(), kept = std::make_shared<KeptStates>()] {
        return hardware.backend == BackendKind::emulate ? make_emulator(hardware.kernel, cache)
                                                        : make_cpu_backend(hardware.engine, cache, kept);
    };
}

void tell_of_cpu_alone(const Hardware& hardware, const ResourceError& cause, const Notify& notify) {
    const bool expected = dynamic_cast<const gpu::NoGpu*>(&cause) != nullptr && hardware.devices.empty();
    notify(expected ? Severity::debug : Severity::warning,
           std::string("using the CPU alone: ") + cause.what());
}

std::vector<OpenBackend> open_backends(const Hardware& hardware, HashKind hash, const Notify& notify) {
    if (hardware.backend == BackendKind::cuda) {
        return open_gpus(hardware, notify);
    }
    if (hardware.backend == BackendKind::automatic) {
        try {
            return open_gpus(hardware, notify);
        } catch (const ResourceError& error) {
            tell_of_cpu_alone(hardware, error, notify);
        }
    }
    check_cpu_choice(hardware, hash);
    const BackendOpener open = thread_opener(hardware);
    std::vector<OpenBackend> threads(hardware.cpu_threads());
    std::generate(threads.begin(), threads.end(), [&] { return OpenBackend{open(), open}; });
    return threads;
}

Workforce workforce_on(std::vector<OpenBackend> backends) {
    Workforce workforce;
    for (OpenBackend& each : backends) {
        // The first call hands over the open back end, and later ones reopen it. Calls never overlap.
        const auto open = [device = std::make_shared<OpenBackend>(std::move(each))] {
            return device->backend ? std::exchange(device->backend, nullptr) : device->reopen();
        };
        workforce.workers.push_back({open, fmt::format("device {}", workforce.workers.size())});
    }
    return workforce;
}

std::string backend_used(const Progress& progress) {
    std::string used = "cpu";
    for (const DeviceProgress& device : progress.devices) {
        used = device.hashes > 0 && used != "cuda" ? device.kind : used;
    }
    return used;
}

}  // namespace noncegrid
