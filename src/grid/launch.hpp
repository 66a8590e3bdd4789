// A rectangle of the 2D grid, with all that is needed to hash it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "grid/frame.hpp"
#include "grid/frame_cache.hpp"
#include "job/backend.hpp"

namespace noncegrid {

/// A run of values on one axis.
struct Extent {
    std::uint32_t first = 0;
    std::uint32_t count = 1;
};

/// What differs between the messages of a launch: the midstate and the window's first block.
struct Head {
    HashState state;
    Block block;
};

/// `candidate` is (the message's place in the launch) · x.count + (x − x.first); `y` is the value itself.
struct GridHit {
    std::uint32_t candidate;
    std::uint32_t y;
};

/// The bytes of x's and y's digits are zero in `heads` and `second_block`.
struct Launch {
    std::shared_ptr<const Frame> frame;
    std::vector<MessageId> messages;
    /// Whether the job has many messages, however few of them are left.
    bool from_list = false;
    /// One for each of `messages`.
    std::vector<Head> heads;
    /// Used if the window has two blocks. It is the same for every message.
    Block second_block{};
    Extent x;
    Extent y;

    /// A hash passes if (word & mask) == value for each word of its digest.
    DigestWords mask{};
    DigestWords value{};

    /// The indices that were asked for. The rectangle may be a little larger; hits outside them are dropped.
    Range indices;
    /// The index at x = y = 0, modulo 2^128.
    Index origin = 0;
    /// The hashes that the search is likely to need yet on launches of this frame.
    double expected_hashes = 0;

    /// At most 2^31.
    std::uint32_t candidates() const { return static_cast<std::uint32_t>(heads.size()) * x.count; }
    Hit locate(const GridHit& hit) const;
    /// Bit i is set if the filter looks at word i of the digest.
    unsigned tested_words() const;
    void set_filter(const Filter& filter);
    /// The word that a program's input stands for, in the message at `place`. Not for digits.
    WideWord input(const Node& input, std::size_t place) const;
};

/// The launch for as many of the first indices of `range` as one rectangle holds. `group` lists messages
/// whose prefixes have one length.
Launch first_launch(const std::shared_ptr<const Messages>& messages, std::span<const MessageId> group,
                    Range range, const SplitPolicy& policy, FrameCache& cache);

Shape specialised_shape(const Launch& launch);
/// A shape in which every word may vary. Two of them serve all launches of a hash and a chain.
Shape generic_shape(const Launch& launch);

/// The host's part of a launch: the exports of the program's job stage.
std::vector<WideWord> compute_job_values(const Program& program, const Launch& launch);

}  // namespace noncegrid
