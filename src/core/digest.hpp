// A hash value: bytes, which compare as a big-endian number.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>

#include "core/bytes.hpp"

namespace noncegrid {

/// How a puzzle prints its hash. Targets apply to the printed form.
enum class DisplayOrder { as_hashed, reversed };

class Digest {
public:
    static constexpr std::size_t kMaxBytes = 64;

    Digest() = default;
    explicit Digest(ByteView bytes);
    static Digest filled(std::size_t size, std::uint8_t byte);

    std::size_t size() const { return size_; }
    std::size_t bits() const { return 8 * size(); }
    std::uint8_t operator[](std::size_t i) const { return bytes_[i]; }
    std::uint8_t& operator[](std::size_t i) { return bytes_[i]; }
    ByteView bytes() const { return {reinterpret_cast<const char*>(bytes_.data()), size_}; }
    std::string hex() const { return to_hex(bytes()); }

    /// Bit 0 is the top bit of the first byte.
    bool bit(std::size_t i) const { return (bytes_[i / 8] & 0x80U >> i % 8) != 0; }
    void set_bit(std::size_t i) { bytes_[i / 8] |= static_cast<std::uint8_t>(0x80U >> i % 8); }

    unsigned leading_zero_bits() const;
    unsigned count_ones() const;

    /// Converts between the hashed and the printed order, in either direction.
    Digest in_order(DisplayOrder order) const;

    friend auto operator<=>(const Digest&, const Digest&) = default;

private:
    std::array<std::uint8_t, kMaxBytes> bytes_{};
    std::uint8_t size_ = 0;
};

}  // namespace noncegrid
