#include <immintrin.h>

#include "cpu/kernels/vector_hasher.hpp"

namespace noncegrid {
namespace {

struct Avx512 {
    static constexpr std::size_t kVectorBytes = 64;
    static constexpr std::size_t kRegisters = 32;

    /// GCC finds the one instruction for the rounds' other functions of three words, but takes two for this.
    template <class Native>
    static Native majority(Native a, Native b, Native c) {
        return reinterpret_cast<Native>(_mm512_ternarylogic_epi32(
            reinterpret_cast<__m512i>(c), reinterpret_cast<__m512i>(b), reinterpret_cast<__m512i>(a), 0xe8));
    }

    template <class Word, class Native>
    static bool any_zero(Native words) {
        const auto bits = reinterpret_cast<__m512i>(words);
        return (sizeof(Word) == 4 ? _mm512_testn_epi32_mask(bits, bits)
                                  : _mm512_testn_epi64_mask(bits, bits)) != 0;
    }
};

}  // namespace

std::unique_ptr<Kernel> make_avx512_kernel(HashKind hash) {
    return make_vector_kernel<Avx512>(hash);
}

}  // namespace noncegrid
