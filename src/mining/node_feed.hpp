// The feed for a Bitcoin node: it asks for a template of the next block, and submits the block once it is
// solved.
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
    /// Who gets the reward. A raw script lists no networks, and is then not checked against the node's.
    Address payout;
    std::string message;
    std::uint32_t version_mask = 0;
};

FeedMaker node_feed(NodeOptions options);

}  // namespace noncegrid::mining
