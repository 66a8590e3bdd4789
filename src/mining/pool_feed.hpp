// Mining shares for a Stratum v1 pool: keeps a connection to it, for as long as the run lasts.
#pragma once

#include "mining/stratum.hpp"

namespace noncegrid::mining {

FeedMaker pool_feed(PoolOptions options);

}  // namespace noncegrid::mining
