// Keeps a worker's back ends open between searches, since starting a GPU takes longer than many a search.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "job/backend.hpp"

namespace noncegrid::cluster {

/// One for each of a machine's GPUs or CPU threads.
using Backends = std::vector<std::shared_ptr<Backend>>;

/// Safe to use from any thread.
class BackendPool {
public:
    /// Opens a first set, so that a wrong option or a broken device shows at once.
    explicit BackendPool(std::function<Backends(HashKind)> open);

    /// The spare set, or a new one if that is in use or does not suit the hash.
    Backends take(HashKind hash);
    void put_back(HashKind hash, Backends backends);

private:
    std::function<Backends(HashKind)> open_;
    std::mutex mutex_;
    HashKind spare_hash_ = HashKind::sha256;
    Backends spare_;
};

}  // namespace noncegrid::cluster
