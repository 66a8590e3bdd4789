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
    /// Words: each message's midstate and first block, and a row for each block of the tail.
    const void* heads;
    const void* tail;
    unsigned tail_blocks;
    /// The first entry's `candidate` counts the hits, those that found no room included. They follow it.
    DeviceHit* hits;
    unsigned hit_capacity;
    /// The launch ends early once `*aborted` reaches its `number`.
    const volatile unsigned long long* aborted;
    unsigned long long number;
    unsigned one;
    unsigned one_shifted_by_7;
};

}  // namespace noncegrid
