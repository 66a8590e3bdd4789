// Runs searches on this machine's own GPUs and CPU threads, and decides which of them a search is long enough
// to be worth starting.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "engine/engine.hpp"
#include "search/hardware.hpp"

namespace noncegrid {

/// About how long CUDA takes to start. With `auto`, GPUs are not started for a search that ends sooner.
inline constexpr Seconds kCudaStartUp{0.3};

/// Safe to use from any thread. Each search may choose other hardware; threads and GPUs stay open between
/// them. A wrong choice throws InputError, and `cuda` without a GPU throws ResourceError.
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
    /// `request` is null for `follow`, whose work has no known end.
    Workforce choose_workers(const Hardware& hardware, HashKind hash, const Request* request);

    std::mutex mutex_;
    /// One for each kind of thread, such as "cpu avx2", so that later searches find its caches filled.
    std::map<std::string, BackendOpener> thread_openers_;
    /// Kept for a second: counting them reads several files, which takes longer than an easy search.
    unsigned usable_threads_ = 0;
    Clock::time_point count_threads_again_;
    Engine engine_;
};

/// The Machine that all calls of the C++ library and of Python share. It is closed when the process exits,
/// and a forked child gets a new one.
Machine& process_machine();

}  // namespace noncegrid
