// What the host passes to the search kernel. Both sides compile this file.
#pragma once

namespace noncegrid {

/// A Digit of grid/frame.hpp, with its alphabet written out.
struct DeviceDigit {
    unsigned radix;
    /// A GPU has no instruction to divide. Below 2^31, n / radix is n · reciprocal >> reciprocal_bits.
    unsigned reciprocal;
    unsigned reciprocal_bits;
    unsigned word;
    unsigned shift;
    unsigned char symbols[256];
};

/// The kernel's arguments, in their order. After them come the exports of the program's job stage.
struct SearchArguments {
    SearchGrid grid;
    /// x's digits, then y's, each least significant first. The table of the sieve's automaton follows them.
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
    GridHit* hits;
    unsigned hit_capacity;
    /// Launches are numbered from 1. This one ends early once `*aborted` is at least its `number`.
    const volatile unsigned long long* aborted;
    unsigned long long number;
    /// Always 1; see Multipliers. It is wide so that no padding follows.
    unsigned long long one;
};

}  // namespace noncegrid
