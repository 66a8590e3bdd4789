// What the host passes to the search kernel. Both sides compile this file.
#pragma once

namespace noncegrid {

struct DeviceDigit {
    unsigned radix;
    unsigned word;
    unsigned shift;
    unsigned char symbols[256];
};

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
    /// Words: 24 for each message, and W + K for each round of each tail block.
    const void* heads;
    const void* tail;
    unsigned tail_blocks;
    /// The first entry's `candidate` counts the hits, those that found no room included. They follow it.
    DeviceHit* hits;
    unsigned hit_capacity;
    unsigned one;
    unsigned one_shifted_by_7;
};

}  // namespace noncegrid
