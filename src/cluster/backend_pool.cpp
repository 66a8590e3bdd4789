#include "cluster/backend_pool.hpp"

#include <utility>

namespace noncegrid::cluster {

BackendPool::BackendPool(std::function<Backends(HashKind)> open)
    : open_(std::move(open)), spare_(open_(spare_hash_)) {}

Backends BackendPool::take(HashKind hash) {
    {
        const std::scoped_lock lock(mutex_);
        // A CPU's engine is chosen for one hash; a GPU takes any.
        if (!spare_.empty() && (hash == spare_hash_ || spare_[0]->info(hash).kind == "cuda")) {
            return std::exchange(spare_, {});
        }
    }
    return open_(hash);
}

void BackendPool::put_back(HashKind hash, Backends backends) {
    const std::scoped_lock lock(mutex_);
    spare_hash_ = hash;
    spare_.swap(backends);
}

}  // namespace noncegrid::cluster
