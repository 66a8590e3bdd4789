// A block's schedule depends on its bytes alone. So the nonce is stretched over a block edge:
//
//   | prefix  top digits  x digits | filler (more top digits)  y digits  suffix  padding |
//   |<---------- earlier --------->|<-------------------- last block ------------------->|
//
// All x then share one schedule for each y, and the rounds before y's word run once for each x.
#include "job/free_length.hpp"

#include <cmath>
#include <limits>

namespace noncegrid {
namespace {

/// y needs hundreds of values to repay x's own block; more than thousands starves short ranges of x.
constexpr double kFewestY = 512;
constexpr double kMostY = 4096;
/// x and y together must fill a launch, or x would spill into the last block.
constexpr double kFewestXY = 0x1p26;
/// A round that computes its own schedule, against one that reads it: 738 to 502 instructions.
constexpr double kOwnScheduleCost = 1.47;

struct LengthOption {
    std::size_t length = 0;
    std::size_t y_digits = 0;
    /// The nonce's bytes before the block that it ends in; 0 if the schedule can't be shared.
    std::size_t early_bytes = 0;
    double cost = std::numeric_limits<double>::infinity();
};

LengthOption weigh(const HashTraits& hash, double radix, std::size_t prefix, std::size_t length,
                   std::size_t suffix) {
    const std::size_t end = prefix + length;
    const std::size_t block = (end - 1) / hash.block_bytes();
    const std::size_t block_start = block * hash.block_bytes();
    const auto values = [&](std::size_t digits) { return std::pow(radix, static_cast<double>(digits)); };

    if (hash.steps == 0) {
        // A block is taken in at once, so only the number of blocks counts. The lowest digits should lie in
        // one.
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
