#include "cpu/kernels/lane_hasher.hpp"
#include "cpu/sha/vector_hasher.hpp"

namespace noncegrid {
namespace {

/// SSE2 on x86-64 and NEON on ARM. For other processors the compiler splits the vectors up.
struct Portable {
    static constexpr std::size_t kVectorBytes = 16;
    static constexpr std::size_t kRegisters = 16;
    static constexpr bool kHasLogic = false;

    template <class Word, class Native>
    static bool any_zero(Native words) {
        const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(words == 0);
        return (halves[0] | halves[1]) != 0;
    }
};

}  // namespace

LaneKernel portable_lane_kernel(HashKind hash) {
    return lane_kernel<Portable>(hash);
}

std::unique_ptr<ShaKernel> make_portable_kernel(HashKind hash) {
    return make_vector_kernel<Portable>(hash);
}

}  // namespace noncegrid
