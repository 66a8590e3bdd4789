// An engine on this machine's own GPUs and CPU threads.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "engine/engine.hpp"
#include "search/hardware.hpp"

namespace noncegrid {

/// With `auto`, GPUs take no part in a search that ends sooner than this.
inline constexpr Seconds kCudaStartUp{0.3};

/// Compiles the request's kernel, if its job is still there by then. GPUs take turns, so that those of one
/// model find it in the cache.
GpuWarmUp kernel_compiler(const KernelChoice& kernel, const Request& request, double expected_hashes);

/// Safe to use from any thread. Searches may choose different hardware, and share what they have in common.
/// A wrong choice throws InputError, and `cuda` without a GPU throws ResourceError.
class Machine {
public:
    Engine& engine() { return engine_; }

    /// The workers for a search. One CPU thread starts at once. The others, and with `auto` the GPUs, join if
    /// the search is likely to outlast their start-up, or has done so.
    Workforce workforce(const Hardware& hardware, const Request& request);

    Search submit(const Hardware& hardware, const Request& request, Observer observer) {
        return engine_.submit(request, std::move(observer), workforce(hardware, request));
    }

    /// Engine::follow on all the chosen hardware, which starts at once. `hash` is that of the source's jobs.
    Search follow(const Hardware& hardware, HashKind hash, WorkSource source, Observer observer,
                  std::optional<Seconds> time_limit = std::nullopt);

private:
    /// `request` is null for a search without end.
    Workforce choose_workers(const Hardware& hardware, HashKind hash, const Request* request);

    std::mutex mutex_;
    /// By the start of their workers' names.
    std::map<std::string, BackendOpener> thread_openers_;
    /// Counting them reads several files, which takes longer than an easy search.
    unsigned usable_threads_ = 0;
    Clock::time_point count_threads_again_;
    Engine engine_;
};

/// The one that a library's calls share. It is closed when the process exits, and a forked child gets a new
/// one.
Machine& process_machine();

}  // namespace noncegrid
