#include "cpu/kernels/avx512.hpp"

#include "cpu/kernels/lane_hasher.hpp"
#include "cpu/sha/vector_hasher.hpp"

namespace noncegrid {
namespace {

/// A type of this file's own: see lane_kernel.hpp.
struct Isa : Avx512 {};

}  // namespace

LaneKernel avx512_lane_kernel(HashKind hash) {
    return lane_kernel<Isa>(hash);
}

std::unique_ptr<ShaKernel> make_avx512_kernel(HashKind hash) {
    return make_vector_kernel<Isa>(hash);
}

}  // namespace noncegrid
