// All that a kernel's code depends on. The job's own bytes are arguments, so one kernel serves every job of a
// shape.
#pragma once

#include <string>

#include "grid/launch.hpp"

namespace noncegrid {

enum class TailKind { none, one_block, looped };

struct Shape {
    HashKind hash = HashKind::sha256;
    std::size_t window_blocks = 1;
    /// Bit w stands for word w of the window.
    std::uint32_t x_words = 0;
    std::uint32_t y_words = 0;
    std::uint32_t zero_words = 0;
    /// Whether the midstate and the first block are read for each x from a table of messages.
    bool many_messages = false;
    TailKind tail = TailKind::none;
    /// Bit i is set if word i of the digest is computed and tested.
    unsigned tested_words = 1;

    /// One word that differs between any two shapes, fit for a file name.
    std::string key() const;
    /// As for a frame: x lies wholly in the first of two blocks, and y in the second.
    bool shares_schedule() const {
        return window_blocks == 2 && x_words >> kBlockWords == 0 && (y_words & 0xffff) == 0;
    }
    /// False if every schedule is shared or constant, so that a hash runs rounds only.
    bool extends_schedule_for_each_hash() const { return hash == HashKind::sha256d || !shares_schedule(); }

    friend auto operator<=>(const Shape&, const Shape&) = default;
};

Shape specialised_shape(const Launch& launch);

/// A shape in which every word may vary. Two of them serve all launches of a hash.
Shape generic_shape(const Launch& launch);

}  // namespace noncegrid
