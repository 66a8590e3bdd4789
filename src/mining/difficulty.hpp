// Targets as amounts of work. A target is a number below 2^256, and a hash wins if it is no greater.
#pragma once

#include <cstdint>

#include "job/digest.hpp"

namespace noncegrid::mining {

/// The number that the 32 bytes of a printed hash or target stand for, to 53 bits.
double number_of(const Digest& target);

/// How many hashes it takes, on average, to meet `target`.
double expected_hashes(const Digest& target);

/// A pool's difficulty 1 is the target of the compact bits 1d00ffff. `difficulty` is above zero.
Digest share_target(double difficulty);
double difficulty_of(const Digest& target);

/// The compact form of `target`, which is at least 1, rounded down.
std::uint32_t compact_bits(double target);

/// The easiest compact target that only hashes with so many zero bits (0 to 255) can meet.
std::uint32_t compact_bits_for_zeros(unsigned zero_bits);

}  // namespace noncegrid::mining
