// AVX-512, as the `Isa` of lanes.hpp.
#pragma once

#include <immintrin.h>

#include <cstddef>

namespace noncegrid {

struct Avx512 {
    static constexpr std::size_t kVectorBytes = 64;
    static constexpr std::size_t kRegisters = 32;
    static constexpr bool kHasLogic = true;

    template <unsigned kTable, class Native>
    [[gnu::always_inline]] static Native logic(Native a, Native b, Native c) {
        return reinterpret_cast<Native>(_mm512_ternarylogic_epi32(reinterpret_cast<__m512i>(a),
                                                                  reinterpret_cast<__m512i>(b),
                                                                  reinterpret_cast<__m512i>(c), kTable));
    }

    template <class Word, class Native>
    [[gnu::always_inline]] static bool any_zero(Native words) {
        const auto bits = reinterpret_cast<__m512i>(words);
        return (sizeof(Word) == 4 ? _mm512_testn_epi32_mask(bits, bits)
                                  : _mm512_testn_epi64_mask(bits, bits)) != 0;
    }
};

}  // namespace noncegrid
