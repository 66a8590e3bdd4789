#include <immintrin.h>

#include "cpu/kernels/lane_hasher.hpp"
#include "cpu/sha/vector_hasher.hpp"

namespace noncegrid {
namespace {

struct Avx512 {
    static constexpr std::size_t kVectorBytes = 64;
    static constexpr std::size_t kRegisters = 32;
    static constexpr bool kHasLogic = true;

    template <unsigned kTable, class Native>
    static Native logic(Native a, Native b, Native c) {
        return reinterpret_cast<Native>(_mm512_ternarylogic_epi32(reinterpret_cast<__m512i>(a),
                                                                  reinterpret_cast<__m512i>(b),
                                                                  reinterpret_cast<__m512i>(c), kTable));
    }

    template <class Word, class Native>
    static bool any_zero(Native words) {
        const auto bits = reinterpret_cast<__m512i>(words);
        return (sizeof(Word) == 4 ? _mm512_testn_epi32_mask(bits, bits)
                                  : _mm512_testn_epi64_mask(bits, bits)) != 0;
    }
};

}  // namespace

LaneKernel avx512_lane_kernel(HashKind hash) {
    return lane_kernel<Avx512>(hash);
}

std::unique_ptr<ShaKernel> make_avx512_kernel(HashKind hash) {
    return make_vector_kernel<Avx512>(hash);
}

}  // namespace noncegrid
