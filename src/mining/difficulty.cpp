#include "mining/difficulty.hpp"

#include <algorithm>
#include <cmath>

namespace noncegrid::mining {

constexpr double kTargetOfDifficultyOne = 0xffffp208;
/// The largest double below 2^256.
constexpr double kHighestTarget = 0x1.fffffffffffffp255;

double number_of(const Digest& target) {
    double number = 0;
    for (std::size_t i = 0; i < target.size(); ++i) {
        number = std::ldexp(number, 8) + target[i];
    }
    return number;
}

double expected_hashes(const Digest& target) {
    return 0x1p256 / (number_of(target) + 1);
}

double difficulty_in_bits(const Digest& target) {
    return std::log2(expected_hashes(target));
}

Digest share_target(double difficulty) {
    const double number = std::clamp(kTargetOfDifficultyOne / difficulty, 1.0, kHighestTarget);
    Digest target = Digest::filled(32, 0);
    for (int i = 0; i < 32; ++i) {
        target[31 - i] = static_cast<std::uint8_t>(std::fmod(std::ldexp(number, -8 * i), 256));
    }
    return target;
}

double difficulty_of(const Digest& target) {
    return kTargetOfDifficultyOne / number_of(target);
}

std::uint32_t compact_bits(double target) {
    // The top byte is the number's length in bytes, and the other three are its first bytes: 0x12345678
    // becomes 04 123456. The top bit of those three is a sign, so a number that would set it gets a zero byte
    // in front: 0x92345678 becomes 05 009234.
    const int length = (std::ilogb(target) + 1) / 8 + 1;
    return static_cast<std::uint32_t>(length) << 24 |
           static_cast<std::uint32_t>(std::ldexp(std::floor(target), 8 * (3 - length)));
}

std::uint32_t compact_bits_for_zeros(unsigned zero_bits) {
    return compact_bits(std::ldexp(kHighestTarget, -static_cast<int>(zero_bits)));
}

}  // namespace noncegrid::mining
