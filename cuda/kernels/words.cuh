// The types and small functions that every kernel uses. Outside CUDA they are plain C++, for the emulators
// and the tests.
#pragma once

namespace noncegrid::op {

using u32 = unsigned;
using u64 = unsigned long long;

/// The numbers 1 and 128. They come as kernel arguments, since a compiler that knew them would turn the
/// multiplications back into ALU instructions.
struct Multipliers {
    u32 by_1;
    u32 by_128;
};

/// `count`, hidden from the compiler. Otherwise it copies all the code around a loop for the case of no pass,
/// and takes twice as long.
NONCEGRID_DEVICE u32 loop_bound(u32 count) {
    asm volatile("" : "+r"(count));
    return count;
}

NONCEGRID_DEVICE u32 low(u64 word) {
    return static_cast<u32>(word);
}
NONCEGRID_DEVICE u32 high(u64 word) {
    return static_cast<u32>(word >> 32);
}

NONCEGRID_DEVICE u64 joined(u32 low_half, u32 high_half) {
#ifdef __CUDACC__
    u64 word;
    asm("mov.b64 %0, {%1, %2};" : "=l"(word) : "r"(low_half), "r"(high_half));
    return word;
#else
    return static_cast<u64>(high_half) << 32 | low_half;
#endif
}

}  // namespace noncegrid::op
