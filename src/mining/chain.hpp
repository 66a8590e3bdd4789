// A chain of our own: Bitcoin blocks that hold a coinbase alone, the rule for their difficulty, and the line
// of JSON that keeps each. docs/mining.md has the format.
#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "mining/work.hpp"

namespace noncegrid::mining {

using Microseconds = std::chrono::duration<std::uint64_t, std::micro>;

/// How the difficulty is set. Exactly one of the two is not zero.
struct DifficultyRule {
    /// The pace that it follows.
    Microseconds block_time{0};
    std::uint32_t fixed_bits = 0;

    std::string describe() const;
    friend bool operator==(const DifficultyRule&, const DifficultyRule&) = default;
};

inline constexpr DifficultyRule kDefaultRule{.block_time = std::chrono::seconds(1)};

struct ChainBlock {
    std::uint32_t height = 0;
    std::string message;
    Bytes extranonce;
    /// Zero if the difficulty is fixed at the header's bits.
    Microseconds block_time{0};
    /// The time that all blocks before it took. A header's own time is too coarse for blocks this quick, and
    /// would count the pauses between runs.
    Microseconds started{0};
    Microseconds took{0};
    BlockHeader header;
    /// In the order of a header.
    Bytes hash;

    DifficultyRule rule() const { return {block_time, block_time.count() == 0 ? header.bits : 0}; }
    /// The work that this block solves, from its readable fields.
    Work work() const;
};

/// Thrown for a file that this release can't judge, which is not the same as a bad block.
class UnreadableChain : public InputError {
public:
    using InputError::InputError;
};

/// Without a line end.
std::string chain_line(const ChainBlock& block);
/// Whether `text` is how `chain_line` starts the block at `height`, and stops short of that block's end.
bool is_unfinished_chain_line(std::string_view text, std::uint32_t height);
/// Throws InputError.
ChainBlock parse_chain_line(std::string_view line);

/// The end of a valid chain: as much as it takes to judge or to make the next block.
class Chain {
public:
    std::uint32_t length() const { return recent_.empty() ? 0 : recent_.back().height + 1; }
    /// Null if there is none.
    const ChainBlock* tip() const { return recent_.empty() ? nullptr : &recent_.back(); }
    /// The hashes that its blocks are expected to have taken.
    double total_work() const { return total_work_; }

    /// The next block, before it is mined.
    ChainBlock draft(const std::string& message, DifficultyRule rule, std::uint32_t time) const;
    /// Rebuilds `block` from its readable fields. Throws an InputError that says why it can't come next.
    void add(const ChainBlock& block);

private:
    std::uint32_t next_bits(DifficultyRule rule) const;

    std::deque<ChainBlock> recent_;
    double total_work_ = 0;
};

}  // namespace noncegrid::mining
