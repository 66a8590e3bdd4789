// The feed for a pool. It connects, watches for silence and reconnects; `Stratum` does the talking.
#pragma once

#include "mining/stratum.hpp"

namespace noncegrid::mining {

FeedMaker pool_feed(PoolOptions options);

}  // namespace noncegrid::mining
