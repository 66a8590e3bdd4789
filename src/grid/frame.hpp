// The x/y split: which digits of a nonce vary within a launch, and where they lie in the hash's blocks.
//
//   | earlier blocks: a midstate | window: 1 or 2 blocks, with x and y | tail: constant blocks |
//
// The nonce's higher digits belong to the job: they stay fixed for a launch, and the host fills them in.
#pragma once

#include <vector>

#include "codegen/record.hpp"
#include "job/job.hpp"

namespace noncegrid {

struct Digit {
    Alphabet alphabet;
    /// Its byte in the nonce.
    std::size_t nonce_offset;
    /// Its word in the window , and the shift of its byte within that word.
    unsigned word;
    unsigned shift;
};

/// One axis of the grid: a mixed-radix numeral of at most 2^31 values. It may have no digits, and one value.
struct Axis {
    /// Least significant first.
    std::vector<Digit> digits;
    std::uint32_t size = 1;

    /// The words of the window in which its digits lie.
    WordSet word_mask() const;

    /// Adds the symbols of `value` to `window`, whose bytes at this axis's digits are zero.
    template <class Words>
    void write(std::uint32_t value, Words& window) const {
        for (const Digit& digit : digits) {
            const auto symbol = static_cast<std::uint8_t>(digit.alphabet[value % digit.alphabet.radix()]);
            window[digit.word] += static_cast<typename Words::value_type>(symbol) << digit.shift;
            value /= digit.alphabet.radix();
        }
    }
};

/// How an executor likes its axes.
struct SplitPolicy {
    /// y takes digits until it has this many values, so that the work for each x is repaid.
    std::uint32_t fewest_y = 256;
    /// Up to this size, y goes on to the edge of its word, so that x stays out of it.
    std::uint32_t most_y = 1 << 18;
    /// Up to this size, y goes on to the edge of its block, so that the schedule is shared.
    std::uint32_t most_shared_y = 1 << 18;
    /// x enters a further word only while a launch could not reach this many hashes.
    std::uint64_t fewest_xy = 1 << 26;
    /// Whether y shrinks as the tail grows, so that even a short range has many x.
    bool long_tail_shrinks_y = true;

    friend auto operator<=>(const SplitPolicy&, const SplitPolicy&) = default;
};

/// What all launches share for one length of prefix and of nonce.
struct Frame {
    HashKind hash;
    Segment segment;
    /// What turns an index of the segment into its numeral, modulo 2^128.
    Index numeral_offset = 0;
    Axis x;
    Axis y;
    /// Usually index = x·Y + y. With version rolling the low digits come first in the message, and are x.
    bool x_is_low = false;

    std::size_t prefix_bytes = 0;
    /// The window's place in the padded message.
    std::size_t first_block = 0;
    std::size_t window_blocks = 1;
    /// The words of the window that are padding, and zero.
    WordSet zero_words = 0;
    /// The suffix and padding, as far as they lie in the window.
    Bytes window_end;

    std::size_t tail_blocks = 0;
    Bytes tail;
    PackedWords tail_table;
    std::vector<Link> links;
    std::vector<LinkBlock> link_blocks;

    const Axis& low() const { return x_is_low ? x : y; }
    const Axis& high() const { return x_is_low ? y : x; }
    bool shares_schedule() const {
        return in_separate_blocks(hash, window_blocks, x.word_mask(), y.word_mask());
    }
    /// The blocks that each hash has to compute.
    std::size_t blocks() const { return 1 + tail_blocks + links.size(); }
    /// The rough time for one hash, in SHA-256 blocks.
    double cost() const { return static_cast<double>(blocks()) * traits(hash).block_cost; }
};

/// The frame for the nonce of `message` at `index`.
Frame make_frame(const Messages& messages, MessageId message, Index index, const SplitPolicy& policy);

}  // namespace noncegrid
