#include "core/digest.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace noncegrid {

Digest::Digest(ByteView bytes) : size_(static_cast<std::uint8_t>(bytes.size())) {
    if (bytes.size() > kMaxBytes) {
        throw std::length_error("a digest holds at most 64 bytes");
    }
    std::copy(bytes.begin(), bytes.end(), bytes_.begin());
}

Digest Digest::filled(std::size_t size, std::uint8_t byte) {
    return Digest(Bytes(size, static_cast<char>(byte)));
}

unsigned Digest::leading_zero_bits() const {
    for (unsigned i = 0; i < size_; ++i) {
        if (bytes_[i] != 0) {
            return 8 * i + std::countl_zero(bytes_[i]);
        }
    }
    return 8 * size_;
}

unsigned Digest::count_ones() const {
    unsigned ones = 0;
    for (unsigned i = 0; i < size_; ++i) {
        ones += std::popcount(bytes_[i]);
    }
    return ones;
}

Digest Digest::in_order(DisplayOrder order) const {
    Digest ordered = *this;
    if (order == DisplayOrder::reversed) {
        std::reverse_copy(bytes_.begin(), bytes_.begin() + size_, ordered.bytes_.begin());
    }
    return ordered;
}

}  // namespace noncegrid
