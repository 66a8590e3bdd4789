// A nonce space is the ordered list of the nonces that a search may try. It turns an index, a place in that
// list, into the bytes of a nonce.
#pragma once

#include <bit>
#include <vector>

#include "base/index.hpp"
#include "job/alphabet.hpp"

namespace noncegrid {

inline constexpr std::size_t kMaxNonceBytes = 1024;

/// One byte of a nonce that counts through an alphabet. To count in only some bits of a byte, give it symbols
/// that differ only in those bits.
struct Slot {
    std::size_t offset;
    Alphabet alphabet;

    friend bool operator==(const Slot&, const Slot&) = default;
};

/// Nonces of one length. A number, the "numeral", is written with one digit in each slot, most significant
/// first; each slot's alphabet gives its base. With the blank "0-0" and decimal slots at offsets 0 and 2, the
/// numeral 42 is "4-2".
struct Pattern {
    /// The nonce for numeral 0.
    Bytes blank;
    std::vector<Slot> slots;

    Bytes write(Index numeral) const;

    friend bool operator==(const Pattern&, const Pattern&) = default;
};

/// The indices of a space whose nonces have one length.
struct Segment {
    Pattern pattern;
    Range indices;
};

/// An ordered list of nonces. Each is a numeral, written into the pattern of its segment.
class NonceSpace {
public:
    /// Index 0 is `first_numeral`. The space ends where the slots run out, or at `last_index` if that comes
    /// first.
    /// Throws InputError unless the slots are distinct bytes of a nonce within the size limit.
    explicit NonceSpace(Pattern pattern, Index first_numeral = 0, Index last_index = kMaxIndex);

    /// 0, 1, … 9, 10, …: as many symbols as the index needs.
    static NonceSpace counter(const Alphabet& alphabet);
    /// The same numeral, left-padded with the first symbol.
    static NonceSpace padded(const Alphabet& alphabet, std::size_t length);
    /// Every padded numeral of each length in turn: 0 … 9, 00 … 99, 000 …
    static NonceSpace every_length(const Alphabet& alphabet, std::size_t shortest, std::size_t longest);
    static NonceSpace binary(std::size_t bytes, std::endian order);

    Bytes nonce(Index index) const;
    Segment segment_at(Index index) const;
    /// The numeral that `segment_at(index).pattern` writes for `index`. Within a segment it rises by one with
    /// the index.
    Index numeral_at(Index index) const;
    /// The length of the nonce at `index`.
    std::size_t length_at(Index index) const;

    Index last_index() const { return last_index_; }
    Index first_numeral() const { return first_numeral_; }
    /// Where the length varies, the pattern of the longest nonces.
    const Pattern& pattern() const { return pattern_; }
    bool is_counter() const { return is_counter_; }
    /// The first length of an `every_length` space of several lengths; 0 for any other space.
    std::size_t shortest_of_several() const { return shortest_of_several_; }

    friend bool operator==(const NonceSpace&, const NonceSpace&) = default;

private:
    Pattern pattern_;
    Index first_numeral_;
    Index last_index_;
    bool is_counter_ = false;
    std::size_t shortest_of_several_ = 0;
};

/// A pattern of `length` bytes, all the alphabet's first symbol, with slots at `offsets` (least significant
/// first). It takes only as many offsets as the highest index has digits; the other bytes never change.
Pattern numeral_pattern(const Alphabet& alphabet, std::size_t length,
                        const std::vector<std::size_t>& offsets);

}  // namespace noncegrid
