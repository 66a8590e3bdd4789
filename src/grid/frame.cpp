#include "grid/frame.hpp"

#include <algorithm>

#include "hashes/plain_hash.hpp"

namespace noncegrid {
namespace {

constexpr std::uint64_t kLargestAxis = 1U << 31;
/// Fewer y than this don't repay a whole block of hashing for each x.
constexpr std::uint64_t kFewestSharedY = 16;

/// Hands out a pattern's digits, least significant first.
class DigitQueue {
public:
    DigitQueue(const Pattern& pattern, std::size_t prefix_bytes, const HashTraits& hash)
        : slots_(pattern.slots.rbegin(), pattern.slots.rend()), prefix_bytes_(prefix_bytes), hash_(hash) {
        for (std::size_t i = 0; i < slots_.size(); ++i) {
            last_block_ = std::max(last_block_, block(i));
        }
    }

    std::size_t last_block() const { return last_block_; }
    std::size_t block(std::size_t i) const {
        return (prefix_bytes_ + slots_[i].offset) / hash_.block_bytes();
    }
    std::size_t word(std::size_t i) const { return (prefix_bytes_ + slots_[i].offset) / hash_.word_bytes; }
    std::size_t next() const { return next_; }

    /// Whether `axis` could take the next digit and stay within `limit` values and the window.
    bool fits(const Axis& axis, std::uint64_t limit) const {
        return next_ < slots_.size() && block(next_) + kMaxWindowBlocks > last_block_ &&
               std::uint64_t{axis.size} * slots_[next_].alphabet.radix() <= limit;
    }
    bool continues_word() const { return next_ > 0 && word(next_) == word(next_ - 1); }
    bool continues_block() const { return next_ > 0 && block(next_) == block(next_ - 1); }

    /// The number of values of the lowest digits that lie in one block, if digits of another block follow
    /// them.
    std::optional<std::uint64_t> first_run() const {
        std::uint64_t values = 1;
        for (std::size_t i = 0; i < slots_.size() && values <= kLargestAxis; ++i) {
            if (block(i) != block(0)) {
                return values;
            }
            values *= slots_[i].alphabet.radix();
        }
        return std::nullopt;
    }

    void move_to(Axis& axis) {
        const Slot& slot = slots_[next_++];
        axis.digits.push_back({slot.alphabet, slot.offset, 0, 0});
        axis.size *= slot.alphabet.radix();
    }

private:
    std::vector<Slot> slots_;
    std::size_t prefix_bytes_;
    const HashTraits& hash_;
    std::size_t last_block_ = 0;
    std::size_t next_ = 0;
};

void take_rest_of_block(DigitQueue& digits, Axis& axis) {
    while (digits.fits(axis, kLargestAxis) && (axis.digits.empty() || digits.continues_block())) {
        digits.move_to(axis);
    }
}

void take_high_digits(DigitQueue& digits, Axis& high, const Axis& low, const SplitPolicy& policy) {
    while (digits.fits(high, kLargestAxis) &&
           (std::uint64_t{high.size} * low.size < policy.fewest_xy || digits.continues_word())) {
        digits.move_to(high);
    }
}

void split(Frame& frame, DigitQueue& digits, SplitPolicy policy) {
    // A long tail dwarfs all that x could hoist, and needs every thread that a short range can give.
    const bool long_tail = policy.long_tail_shrinks_y && frame.tail_blocks > 2;
    if (long_tail) {
        policy.fewest_y = policy.most_y = policy.fewest_y / static_cast<std::uint32_t>(4 * frame.tail_blocks);
    }
    const auto run = long_tail ? std::nullopt : digits.first_run();
    if (run && digits.block(0) < digits.last_block()) {
        frame.x_is_low = true;
        take_rest_of_block(digits, frame.x);
        take_high_digits(digits, frame.y, frame.x, policy);
    } else if (run && *run >= kFewestSharedY && *run <= policy.most_shared_y) {
        take_rest_of_block(digits, frame.y);
        take_rest_of_block(digits, frame.x);
        take_high_digits(digits, frame.x, frame.y, policy);
    } else {
        while (digits.fits(frame.y, policy.most_y) &&
               (frame.y.size < policy.fewest_y || digits.continues_word())) {
            digits.move_to(frame.y);
        }
        take_high_digits(digits, frame.x, frame.y, policy);
    }
}

void place_digits(Frame& frame, const HashTraits& hash) {
    for (Axis* axis : {&frame.x, &frame.y}) {
        for (Digit& digit : axis->digits) {
            const std::size_t at =
                frame.prefix_bytes + digit.nonce_offset - frame.first_block * hash.block_bytes();
            digit.word = static_cast<unsigned>(at / hash.word_bytes);
            digit.shift = hash.shift_of(at % hash.word_bytes);
        }
    }
}

}  // namespace

WordSet Axis::word_mask() const {
    WordSet mask = 0;
    for (const Digit& digit : digits) {
        mask |= WordSet{1} << digit.word;
    }
    return mask;
}

Frame make_frame(const Messages& messages, MessageId message, Index index, const SplitPolicy& policy) {
    const HashTraits& hash = traits(messages.hash);
    Frame frame{.hash = messages.hash, .segment = messages.space(message).segment_at(index)};
    frame.numeral_offset = messages.space(message).numeral_at(index) - index;
    frame.prefix_bytes = messages.prefixes[message].size();
    const Bytes& blank = frame.segment.pattern.blank;
    const std::size_t message_bytes = frame.prefix_bytes + blank.size() + messages.suffix.size();

    DigitQueue digits(frame.segment.pattern, frame.prefix_bytes, hash);
    frame.tail_blocks = hash.padded_blocks(message_bytes) - digits.last_block() - 1;
    split(frame, digits, policy);
    frame.first_block = digits.last_block();
    for (std::size_t i = 0; i < digits.next(); ++i) {
        frame.first_block = std::min(frame.first_block, digits.block(i));
    }
    frame.window_blocks = digits.last_block() - frame.first_block + 1;
    place_digits(frame, hash);

    const Bytes rest = blank + messages.suffix + hash.padding(message_bytes);
    const std::size_t tail_start = rest.size() - frame.tail_blocks * hash.block_bytes();
    frame.tail = rest.substr(tail_start);
    frame.tail_table = tail_table(messages.hash, frame.tail);
    if (tail_start > blank.size()) {
        frame.window_end = rest.substr(blank.size(), tail_start - blank.size());
    }
    for (std::size_t word = 0; word < frame.window_blocks * hash.block_words; ++word) {
        const std::size_t at = (frame.first_block * hash.block_words + word) * hash.word_bytes;
        if (at > message_bytes &&
            read_little_endian(ByteView(rest).substr(at - frame.prefix_bytes, hash.word_bytes)) == 0) {
            frame.zero_words |= WordSet{1} << word;
        }
    }
    frame.links = messages.links();
    for (const Link& link : frame.links) {
        frame.link_blocks.push_back(link_block(messages.hash, link));
    }
    return frame;
}

}  // namespace noncegrid
