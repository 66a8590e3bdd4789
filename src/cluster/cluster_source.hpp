// The controller's side of a cluster: it offers one job to the workers on a NATS server.
#pragma once

#include <memory>

#include "cluster/endpoint.hpp"
#include "engine/worker_source.hpp"

namespace noncegrid::cluster {

/// Connects when it runs. It throws ResourceError if the server can't be used at the start; later it rides
/// out any outage.
WorkerSource make_worker_source(Endpoint endpoint, std::shared_ptr<const Messages> messages);

}  // namespace noncegrid::cluster
