// A hash like SHA-256 expands each block of the message into a "schedule", which depends on that block's
// bytes alone. Back ends try nonces as a grid, where y is the lowest digits and x the next ones. So the nonce
// is stretched over the edge of a block, with x before the edge and y after it:
//
//   | prefix  top digits  x digits | filler (more top digits)  y digits  suffix  padding |
//   |<------ earlier blocks ------>|<-------------------- last block ------------------->|
//
// The last block's schedule is then computed once for each y, and the rounds before y's word once for each x.
//
// With SHA-256, a prefix of 5 bytes and 62 symbols, the nonce gets 113 bytes. Its bytes 0 to 58 fill the
// first block, and 111 and 112 are y, in the last word that leaves room for the padding. From the least
// significant digit up, it counts in bytes 112, 111, 58, 57, 56 and so on.
#include "job/free_length.hpp"

#include <cmath>
#include <limits>

namespace noncegrid {
namespace {

/// The number of y values. Each x costs a block of its own, which must be spread over hundreds of y. With
/// more than a few thousand y, a short range would hold too few x to keep a GPU busy.
constexpr double kFewestY = 512;
constexpr double kMostY = 4096;
/// x and y must give enough pairs for a launch. Otherwise x would need digits in the last block as well.
constexpr double kFewestXY = 0x1p26;
/// How much more a round costs if it computes its schedule than if it reads a shared one: 738 to 502
/// instructions.
constexpr double kOwnScheduleCost = 1.47;

struct LengthOption {
    std::size_t length = 0;
    std::size_t y_digits = 0;
    /// The nonce's bytes before the block that it ends in; 0 if the schedule can't be shared.
    std::size_t early_bytes = 0;
    double cost = std::numeric_limits<double>::infinity();
};

/// Lays out a nonce of `length` bytes, and estimates the cost of one hash. All sizes are in bytes.
LengthOption weigh(const HashTraits& hash, double radix, std::size_t prefix, std::size_t length,
                   std::size_t suffix) {
    const std::size_t end = prefix + length;
    const std::size_t block = (end - 1) / hash.block_bytes();
    const std::size_t block_start = block * hash.block_bytes();
    const auto values = [&](std::size_t digits) { return std::pow(radix, static_cast<double>(digits)); };

    if (hash.steps == 0) {
        // Keccak absorbs a whole block before its first round, so no rounds can be shared, and only the
        // number of blocks counts. Half a block is added if the fast-changing digits straddle two.
        const bool straddles = prefix < block_start && values(end - block_start) < kFewestXY;
        return {length, 0, 0,
                static_cast<double>(hash.padded_blocks(end + suffix) - block) + (straddles ? 0.5 : 0)};
    }

    std::size_t y_digits = 1;
    while (y_digits < length && values(y_digits) < kFewestY) {
        ++y_digits;
    }
    while (y_digits < length && (end - y_digits) % hash.word_bytes != 0 && values(y_digits + 1) <= kMostY) {
        ++y_digits;
    }
    const std::size_t y_start = end - y_digits;
    const bool shared = y_start >= block_start && prefix < block_start &&
                        values(block_start - prefix + y_digits) >= kFewestXY;

    const std::size_t y_block = y_start / hash.block_bytes();
    const std::size_t skipped_rounds = y_start % hash.block_bytes() / hash.word_bytes;
    const std::size_t live_rounds = (block - y_block + 1) * hash.steps - skipped_rounds;
    const std::size_t tail_rounds = (hash.padded_blocks(end + suffix) - block - 1) * hash.steps;
    const double cost =
        static_cast<double>(live_rounds) * (shared ? 1 : kOwnScheduleCost) + static_cast<double>(tail_rounds);
    return {length, y_digits, shared ? block_start - prefix : 0, cost};
}

NonceSpace lay_out(const Alphabet& alphabet, const LengthOption& option) {
    if (option.early_bytes == 0) {
        return NonceSpace::padded(alphabet, option.length);
    }
    // Least significant first: y, then the bytes before the block's edge, then the filler.
    std::vector<std::size_t> offsets;
    const auto append_backwards = [&](std::size_t begin, std::size_t end) {
        while (end > begin) {
            offsets.push_back(--end);
        }
    };
    append_backwards(option.length - option.y_digits, option.length);
    append_backwards(0, option.early_bytes);
    append_backwards(option.early_bytes, option.length - option.y_digits);
    return NonceSpace(numeral_pattern(alphabet, option.length, offsets));
}

}  // namespace

NonceSpace fastest_space(HashKind hash, const FreeLength& free, std::size_t prefix_bytes,
                         std::size_t suffix_bytes) {
    const double radix = free.alphabet.radix();
    LengthOption best;
    for (std::size_t length = free.shortest; length <= free.longest; ++length) {
        const bool roomy = std::pow(radix, static_cast<double>(length)) >= 0x1p64;
        if (roomy || length == free.longest) {
            const LengthOption option = weigh(traits(hash), radix, prefix_bytes, length, suffix_bytes);
            best = option.cost < best.cost ? option : best;
        }
    }
    return lay_out(free.alphabet, best);
}

}  // namespace noncegrid
