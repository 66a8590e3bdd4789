// Mining blocks for a node, by getblocktemplate with long polling.
#pragma once

#include "mining/address.hpp"
#include "mining/feed.hpp"
#include "mining/server.hpp"

namespace noncegrid::mining {

struct NodeOptions {
    Server server;
    /// If set, the file that holds the login. It is read for each call, since a node writes a new one at each
    /// start.
    std::string cookie_file;
    /// With no networks, its script is taken as right for any.
    Address payout;
    std::string message;
    std::uint32_t version_mask = 0;
};

FeedMaker node_feed(NodeOptions options);

}  // namespace noncegrid::mining
