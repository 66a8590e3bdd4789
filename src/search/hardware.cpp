#include "search/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>

#include "cpu/engines.hpp"
#include "cuda/backend.hpp"
#include "cuda/emulator.hpp"

namespace noncegrid {
namespace {

constexpr std::array<std::string_view, 4> kBackendNames{"auto", "cuda", "cpu", "emulate"};
constexpr Seconds kCudaStartUp{0.3};
/// A guess that only has to be right within a few times: a wrong one costs kCudaStartUp.
constexpr double kBlocksPerThreadSecond = 5e7;
/// A new thread's known-answer test and first audit take about this long, so less work doesn't repay it.
constexpr Seconds kThreadStartUp{0.004};
/// Threads that a search seemed too short for join it after this long.
constexpr Seconds kLateThreadDelay{0.02};

using Warmup = std::function<void(const gpu::DeviceInfo&)>;

/// `warm_up` runs for each GPU while its context is being made.
std::vector<std::shared_ptr<Backend>> open_gpus(const Hardware& hardware, const Notify& notify,
                                                const Warmup& warm_up = {}) {
    const std::vector<gpu::DeviceInfo> devices = chosen_gpus(hardware);
    std::vector<std::future<std::unique_ptr<Backend>>> opening;
    for (const gpu::DeviceInfo& device : devices) {
        naming("--block", [&] { require_block_fits(hardware.kernel.applied_to({}).block, device.limits); });
        opening.push_back(std::async(std::launch::async, [&] {
            return gpu::make_backend(gpu::Context(device.ordinal), hardware.kernel);
        }));
    }
    std::vector<std::shared_ptr<Backend>> backends;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        try {
            if (warm_up) {
                warm_up(devices[i]);
            }
            backends.push_back(opening[i].get());
        } catch (const ResourceError& error) {
            const std::string cause = fmt::format("gpu{} is unusable: {}", devices[i].ordinal, error.what());
            if (backends.empty() && i + 1 == devices.size()) {
                throw ResourceError(cause);
            }
            notify(Severity::warning, cause);
        }
    }
    return backends;
}

/// For `auto`: an unusable GPU is a warning, and a machine without one is not even that, unless GPUs were
/// named.
std::vector<std::shared_ptr<Backend>> open_gpus_if_any(const Hardware& hardware, const Notify& notify,
                                                       const Warmup& warm_up = {}) {
    try {
        return open_gpus(hardware, notify, warm_up);
    } catch (const ResourceError& error) {
        const bool expected = dynamic_cast<const gpu::NoGpu*>(&error) != nullptr && hardware.devices.empty();
        notify(expected ? Severity::debug : Severity::warning,
               std::string("using the CPU alone: ") + error.what());
        return {};
    }
}

/// Makes CPU threads' back ends, which share their frames and kept states.
std::function<std::shared_ptr<Backend>()> thread_maker(const Hardware& hardware, HashKind hash) {
    return [hardware, engine = naming("--engine", [&] { return choose_engine(hash, hardware.engine); }),
            cache = std::make_shared<FrameCache>(), kept = std::make_shared<KeptStates>()] {
        return hardware.backend == BackendKind::emulate
                   ? naming("--block", [&] { return make_emulator(hardware.kernel, cache); })
                   : make_cpu_backend(engine, cache, kept);
    };
}

/// How long one CPU thread is likely to need for `expected_hashes` hashes.
Seconds thread_time(const Request& request, double expected_hashes) {
    return Seconds(expected_hashes * request.job->messages.cost() / kBlocksPerThreadSecond);
}

Workforce cpu_workforce(const Hardware& hardware, const Request& request, double expected_hashes,
                        unsigned threads) {
    const auto make_recruit = [make_backend = thread_maker(hardware, request.job->messages.hash),
                               is_helper = hardware.backend == BackendKind::automatic] {
        return Recruit{make_backend(), is_helper};
    };
    const bool ends_before_repaid = request.time_limit.value_or(Seconds::max()) < kThreadStartUp;
    const double repaid = ends_before_repaid ? 0 : thread_time(request, expected_hashes) / kThreadStartUp;
    const auto at_once = static_cast<unsigned>(std::clamp<double>(repaid, 1, threads));
    Workforce workforce;
    std::generate_n(std::back_inserter(workforce.recruits), at_once, make_recruit);
    if (at_once < threads) {
        const auto recruit = [=](const Roster& roster, const std::stop_token& stop) {
            for (unsigned thread = at_once; thread < threads && !stop.stop_requested(); ++thread) {
                roster.enlist(make_recruit());
            }
        };
        workforce.sources.push_back({recruit, kLateThreadDelay});
    }
    return workforce;
}

WorkerSource gpu_source(const Hardware& hardware, const Request& request, double expected_hashes,
                        unsigned cpu_threads) {
    const bool likely_long = std::min(thread_time(request, expected_hashes) / cpu_threads,
                                      request.time_limit.value_or(Seconds::max())) > kCudaStartUp;
    const Lease sample{.range = request.shard.range(),
                       .filter = usual_filter(*request.job),
                       .expected_hashes = expected_hashes};
    const auto recruit = [hardware, sample, messages = messages_of(request.job)](
                             const Roster& roster, const std::stop_token& /*stop*/) {
        const auto compile = [&](const gpu::DeviceInfo& device) {
            gpu::precompile(device, hardware.kernel, messages, sample);
        };
        for (auto& backend : open_gpus_if_any(hardware, roster.notify, compile)) {
            roster.enlist({std::move(backend)});
        }
    };
    return {recruit, likely_long ? Seconds(0) : kCudaStartUp};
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
    return chosen.empty() ? present : chosen;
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

std::vector<std::shared_ptr<Backend>> open_backends(const Hardware& hardware, HashKind hash,
                                                    const Notify& notify) {
    if (hardware.backend == BackendKind::cuda) {
        return open_gpus(hardware, notify);
    }
    if (hardware.backend == BackendKind::automatic) {
        if (auto gpus = open_gpus_if_any(hardware, notify); !gpus.empty()) {
            return gpus;
        }
    }
    std::vector<std::shared_ptr<Backend>> threads(hardware.cpu_threads());
    std::generate(threads.begin(), threads.end(), thread_maker(hardware, hash));
    return threads;
}

Workforce local_workforce(const Hardware& hardware, const Request& request, const Notify& notify) {
    if (hardware.backend == BackendKind::cuda) {
        Workforce workforce;
        for (auto& backend : open_gpus(hardware, notify)) {
            workforce.recruits.push_back({std::move(backend)});
        }
        return workforce;
    }
    const double expected_hashes = initial_expected_hashes(request);
    const unsigned threads = hardware.cpu_threads();
    Workforce workforce = cpu_workforce(hardware, request, expected_hashes, threads);
    if (hardware.backend == BackendKind::automatic) {
        // Refused now, not only in the runs that last long enough for a GPU to join.
        naming("--block", [&] { require_block_fits(hardware.kernel.applied_to({}).block, {}); });
        workforce.sources.push_back(gpu_source(hardware, request, expected_hashes, threads));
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
