// The options of mine, and the feed that they describe.
#pragma once

#include <optional>
#include <vector>

#include "mining/chain.hpp"
#include "mining/feed.hpp"
#include "search/arguments.hpp"

namespace noncegrid::cli {

enum class MiningFor { own_chain, node, pool };

struct MiningChoice {
    MiningFor whom = MiningFor::own_chain;
    mining::FeedMaker feed;
    std::uint32_t version_mask = 0;
    /// Of a chain of our own: its rule, and the blocks that it has already.
    mining::DifficultyRule rule;
    std::uint32_t earlier_blocks = 0;
};

std::vector<OptionGroup> mining_options();

/// Opens and checks the chain file, if there is one, but no connection.
MiningChoice read_mining_choice(const Arguments& arguments);

}  // namespace noncegrid::cli
