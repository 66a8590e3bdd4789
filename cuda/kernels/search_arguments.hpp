// What the host passes to the search kernel. Both sides compile this file.
#pragma once

namespace noncegrid {

/// A Digit of grid/frame.hpp, with its alphabet written out.
struct DeviceDigit {
    unsigned radix;
    unsigned word;
    unsigned shift;
    unsigned char symbols[256];
};

/// The same as a GridHit of grid/launch.hpp.
struct DeviceHit {
    unsigned candidate;
    unsigned y;
};

struct SearchArguments {
    SearchGrid grid;
    /// x's digits, then y's, each least significant first.
    const DeviceDigit* digits;
    unsigned x_digits;
    unsigned y_digits;
    /// For each message, the words of its midstate and then those of the window's first block.
    const void* heads;
    /// The frame's tail table, with a row for each block.
    const void* tail;
    unsigned tail_blocks;
    /// hits[0].candidate counts the hits, even those that found no room. hits[0].y is 0. The hits themselves
    /// start at hits[1].
    DeviceHit* hits;
    unsigned hit_capacity;
    /// Launches are numbered from 1. This one ends early once `*aborted` is at least its `number`.
    const volatile unsigned long long* aborted;
    unsigned long long number;
    /// 1 and 128, for op::Multipliers.
    unsigned one;
    unsigned one_shifted_by_7;
};

}  // namespace noncegrid
