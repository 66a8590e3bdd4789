// A worker: it serves every search that is announced on a NATS server.
#pragma once

#include <functional>
#include <stop_token>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "cluster/endpoint.hpp"
#include "engine/worker_source.hpp"

namespace noncegrid::cluster {

/// Further searches wait until one of these ends.
inline constexpr std::size_t kMaxSearchesPerWorker = 8;

/// `describe` and `notify` are called from several threads.
struct WorkerSettings {
    Endpoint endpoint;
    /// This machine's devices. Each must have a name, since the engine shares only named workers between
    /// searches.
    Workforce devices;
    /// Describes the devices as one back end, for a search with this hash. If it throws InputError, the
    /// worker refuses that search and serves the others.
    std::function<BackendInfo(HashKind)> describe;
    Notify notify;
    Timeouts timeouts;
};

/// Runs until `stop`, and waits for a server that is down. Throws ResourceError if the server refuses the
/// worker, or if its last device keeps failing: some faults of a GPU end only with the process.
void serve(const WorkerSettings& settings, const std::stop_token& stop);

}  // namespace noncegrid::cluster
