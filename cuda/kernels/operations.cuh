// The operations of a generated program, each written so that it becomes the instruction that was meant.
// Outside CUDA they are plain C++, so that tests can run the emitted source without a GPU.
//
// A hash's speed is limited by the integer ALU, which runs logic, shifts and additions. Several of these
// operations do the same work on units that would otherwise be idle: the multiplier, also called the FMA
// pipe, which runs IMAD, FMUL and dp4a; and the FP64 unit.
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

/// a * factor + b, as one IMAD. Written as C++, a chain of these is reordered until its additions land on the
/// ALU again.
NONCEGRID_DEVICE u32 multiply_add(u32 a, u32 factor, u32 b) {
#ifdef __CUDACC__
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(b) : "r"(a), "r"(factor), "r"(b));
    return b;
#else
    return a * factor + b;
#endif
}

NONCEGRID_DEVICE u32 add_by_imad(u32 a, u32 b, Multipliers times) {
    return multiply_add(a, times.by_1, b);
}

/// Any function of three words, given by its truth table: one LOP3, which the compiler may not take apart.
template <unsigned Table>
NONCEGRID_DEVICE u32 logic(u32 a, u32 b, u32 c) {
    u32 result = 0;
#ifdef __CUDACC__
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(Table));
#else
    for (unsigned row = 0; row < 8; ++row) {
        const u32 matches = ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
        result |= (Table >> row & 1) != 0 ? matches : 0;
    }
#endif
    return result;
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

template <unsigned Table>
NONCEGRID_DEVICE u64 logic(u64 a, u64 b, u64 c) {
    return joined(logic<Table>(low(a), low(b), low(c)), logic<Table>(high(a), high(b), high(c)));
}

/// The low 32 bits of the two halves, joined and shifted right by fewer than 32 bits.
NONCEGRID_DEVICE u32 funnel(u32 low_half, u32 high_half, unsigned bits) {
#ifdef __CUDACC__
    return __funnelshift_r(low_half, high_half, bits);
#else
    return low(joined(low_half, high_half) >> bits);
#endif
}

/// Rotations go to the right.
NONCEGRID_DEVICE u32 rotate(u32 a, unsigned bits) {
    return funnel(a, a, bits);
}

NONCEGRID_DEVICE u64 rotate(u64 a, unsigned bits) {
    const u32 first = bits < 32 ? low(a) : high(a);
    const u32 second = bits < 32 ? high(a) : low(a);
    return joined(funnel(first, second, bits % 32), funnel(second, first, bits % 32));
}

/// The compiler makes this one instruction, LEA.HI, as long as the addition is a plain one and not an IMAD.
NONCEGRID_DEVICE u32 rotate_add(u32 a, u32 b, unsigned bits) {
    return rotate(a, bits) + b;
}

/// The low word of a * factor / 2^bits, rounded down. A double whose low word is a and whose high word is 0
/// is the denormal number a * 2^-1074. The product is a whole multiple of 2^-1074 too, so no conversion is
/// needed either way.
NONCEGRID_DEVICE u32 scale_by_fp64(u32 a, u64 factor, unsigned bits) {
#ifdef __CUDACC__
    const double scale = static_cast<double>(factor) / static_cast<double>(1ULL << bits);
    return __double2loint(__dmul_rz(__hiloint2double(0, a), scale));
#else
    return low(a * factor >> bits);
#endif
}

NONCEGRID_DEVICE u32 shift_by_fp64(u32 a, unsigned bits) {
    return scale_by_fp64(a, 1, bits);
}

/// Multiplying by 2^32 + 1 puts two copies of the word side by side, and shifting those rotates it. `bits`
/// must be at least 11, so that what is left of the 64 bits fits a double's 53.
NONCEGRID_DEVICE u32 rotate_by_fp64(u32 a, unsigned bits) {
    return scale_by_fp64(a, (1ULL << 32) + 1, bits);
}

/// rotl(a, 7) + b without the ALU, as a * 128 + b + (a >> 25). For the shift, dp4a picks the top byte, and
/// FMUL halves it as a denormal float, which fast math would flush to zero. GPUs before sm_61 lack dp4a, and
/// use a plain shift.
NONCEGRID_DEVICE u32 rotate_add_by_dp4a(u32 a, u32 b, Multipliers times) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
    // NVRTC 11.8 and 12.0 can't link __dp4a.
    u32 top_byte;
    asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(top_byte) : "r"(a), "r"(0x01000000U), "r"(0U));
    const u32 top_bits = __float_as_uint(__fmul_rz(__uint_as_float(top_byte), 0.5F));
#else
    const u32 top_bits = a >> 25;
#endif
    return add_by_imad(top_bits, multiply_add(a, times.by_128, b), times);
}

}  // namespace noncegrid::op
