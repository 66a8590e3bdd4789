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

/// Both functions are called from several threads.
struct WorkerSettings {
    Endpoint endpoint;
    /// This machine's devices. They need names, so that all searches share them.
    Workforce devices;
    /// Their engine and their first lease, all together. An InputError refuses only the search at hand.
    std::function<BackendInfo(HashKind)> describe;
    Notify notify;
    Timeouts timeouts;
};

/// Runs until `stop`, and waits for a server that is down. Throws ResourceError if the server refuses the
/// worker, or if its last device keeps failing: some faults of a GPU end only with the process.
void serve(const WorkerSettings& settings, const std::stop_token& stop);

}  // namespace noncegrid::cluster
