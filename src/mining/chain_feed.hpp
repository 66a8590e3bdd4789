// The feed for a chain of our own: it drafts each block, and checks and stores it once it is solved.
#pragma once

#include "mining/chain_file.hpp"
#include "mining/feed.hpp"

namespace noncegrid::mining {

struct ChainOptions {
    std::string message;
    DifficultyRule rule = kDefaultRule;
    std::uint32_t version_mask = 0;
    /// Null to keep no blocks.
    std::shared_ptr<ChainFile> file;
};

FeedMaker chain_feed(ChainOptions options);

}  // namespace noncegrid::mining
