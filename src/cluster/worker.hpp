// A worker: it serves every search that is announced on a NATS server.
#pragma once

#include <functional>
#include <stop_token>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "cluster/backend_pool.hpp"
#include "cluster/endpoint.hpp"

namespace noncegrid::cluster {

/// Further searches wait until one of these ends.
inline constexpr std::size_t kMaxSearchesPerWorker = 8;

/// Both functions are called from several threads.
struct WorkerSettings {
    Endpoint endpoint;
    /// Opens this machine's back ends. After the first call, an InputError refuses only the search at hand.
    std::function<Backends(HashKind)> open_backends;
    Notify notify;
};

/// Runs until `stop`, and waits for a server that is down. Throws ResourceError if the server refuses the
/// worker or a device fails: a failed GPU works again only in a new process.
void serve(const WorkerSettings& settings, const std::stop_token& stop);

}  // namespace noncegrid::cluster
