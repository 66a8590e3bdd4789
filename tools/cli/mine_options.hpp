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
    /// Only for a chain of our own: its difficulty rule, and how many blocks its file held at the start.
    mining::DifficultyRule rule;
    std::uint32_t earlier_blocks = 0;
};

std::vector<OptionGroup> mining_options();

/// Opens and checks the chain file, if there is one. It does not connect to a server.
MiningChoice read_mining_choice(const Arguments& arguments);

}  // namespace noncegrid::cli
