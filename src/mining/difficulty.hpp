// Targets as amounts of work. A target is a number below 2^256, and a hash wins if it is no greater.
#pragma once

#include <cstdint>

#include "job/digest.hpp"

namespace noncegrid::mining {

/// A target's 32 bytes, most significant first, as a number. A double keeps the top 53 bits.
double number_of(const Digest& target);

/// How many hashes it takes, on average, to meet `target`.
double expected_hashes(const Digest& target);

/// The same as a number of zero bits: 20 if it takes 2^20 hashes.
double difficulty_in_bits(const Digest& target);

/// Between a target and a difficulty on the scale of Bitcoin and its pools. Difficulty 1 is the target of the
/// compact bits 1d00ffff, and doubling the difficulty halves the target. `difficulty` is above zero.
Digest share_target(double difficulty);
double difficulty_of(const Digest& target);

/// `target` in the compact form of a header's bits, rounded down. `target` is at least 1.
std::uint32_t compact_bits(double target);

/// The easiest compact target that only hashes with so many zero bits (0 to 255) can meet.
std::uint32_t compact_bits_for_zeros(unsigned zero_bits);

}  // namespace noncegrid::mining
