#include <immintrin.h>

#include "cpu/kernels/lane_hasher.hpp"
#include "cpu/sha/vector_hasher.hpp"

namespace noncegrid {
namespace {

struct Avx2 {
    static constexpr std::size_t kVectorBytes = 32;
    static constexpr std::size_t kRegisters = 16;
    static constexpr bool kHasLogic = false;

    template <class Word, class Native>
    static bool any_zero(Native words) {
        return _mm256_movemask_epi8(reinterpret_cast<__m256i>(words == 0)) != 0;
    }
};

}  // namespace

LaneKernel avx2_lane_kernel(HashKind hash) {
    return lane_kernel<Avx2>(hash);
}

std::unique_ptr<ShaKernel> make_avx2_kernel(HashKind hash) {
    return make_vector_kernel<Avx2>(hash);
}

}  // namespace noncegrid
