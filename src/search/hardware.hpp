// The front door to the back ends: turns a user's choice of hardware into workers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/driver.hpp"
#include "cuda/kernel_choice.hpp"
#include "engine/controller.hpp"

namespace noncegrid {

/// About what the audit asks of a GPU, which says which digest words its kernel tests.
inline Filter usual_filter(const Job& job) {
    return job.whole_filter(job.target.eased(22));
}

inline constexpr unsigned kMostThreads = 4096;

enum class BackendKind { automatic, cuda, cpu, emulate };

/// Reads "auto", "cuda", "cpu" or "emulate". Throws InputError.
BackendKind parse_backend_kind(std::string_view name);
std::string_view backend_name(BackendKind kind);

struct Hardware {
    BackendKind backend = BackendKind::automatic;
    /// Empty for every GPU.
    std::vector<int> devices;
    std::optional<unsigned> threads;
    /// Empty for the fastest.
    std::string engine;
    KernelChoice kernel;

    /// `threads`, or else as many as can run.
    unsigned cpu_threads() const;
};

/// Throws gpu::NoGpu if the machine has none, and InputError for a device that doesn't exist.
std::vector<gpu::DeviceInfo> chosen_gpus(const Hardware& hardware);

/// Every back end at once, for work that is sure to be long. `auto` means the GPUs, or else the CPU. `notify`
/// hears of each GPU that does not work; with `cuda`, ResourceError is thrown if none does.
std::vector<std::shared_ptr<Backend>> open_backends(const Hardware& hardware, HashKind hash,
                                                    const Notify& notify);

/// The workers for a search. One CPU thread starts at once. The others, and with `auto` the GPUs, join if the
/// search is likely to outlast their start-up, or has done so.
Workforce local_workforce(const Hardware& hardware, const Request& request, const Notify& notify);

/// "cuda" if a GPU did any of the work, or else the kind that did; for a search that did none, "cpu".
std::string backend_used(const Progress& progress);

}  // namespace noncegrid
