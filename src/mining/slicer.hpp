// Cuts work into slices for the engine, so that no header is ever tried twice.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "mining/work.hpp"

namespace noncegrid::mining {

/// A piece of some work: one extranonce, and every nonce and version for a run of times.
struct Slice {
    Bytes extranonce;
    BlockHeader first;
    std::uint32_t seconds = 0;
};

/// Hands out each slice once, even if the same work comes again under another name, time or target.
class Slicer {
public:
    /// Miners with different `first_extranonce` stay out of each other's way.
    explicit Slicer(std::uint64_t first_extranonce) : slices_(first_extranonce) {}

    /// Nothing if `work` is used up.
    std::optional<Slice> next(const Work& work);

private:
    /// A round takes each extranonce once. The next round takes them again, with later times.
    struct Cursor {
        std::uint64_t extranonce = 0;
        std::uint64_t taken_in_round = 0;
        std::uint64_t earliest_time = 0;
        std::uint64_t first_unused_time = 0;
    };

    Cursor& cursor_for(const Work& work);

    std::uint64_t slices_;
    std::map<Bytes, Cursor> cursors_;
    std::deque<Bytes> oldest_first_;
};

/// Judges a header of `slice` afresh, from the coinbase up, with OpenSSL. Throws Error if it is no solution.
Find checked_find(const Work& work, const Slice& slice, ByteView header);

}  // namespace noncegrid::mining
