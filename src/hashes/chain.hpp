// Moves part of one hash's digest into the block of the next, for a link (see link.hpp). It uses only
// rotations and logic, so it works on every kind of value that operations.hpp allows.
#pragma once

#include "hashes/link.hpp"
#include "hashes/operations.hpp"

namespace noncegrid {

/// Copies the link's bytes of `digest` into `block`, which starts as the link's constant words. They go in
/// pieces that each lie in one word of the digest and one word of the block. With words of 4 bytes, offset 1,
/// length 5 and `at` 2, the pieces are bc, d and ef:
///
///   digest  | a b c d | e f g h |
///   block   | . . b c | d e f . |
template <class Hash, class Ops, class State, class Words>
[[gnu::always_inline]] inline void place_digest(Ops& ops, const LinkBlock& link, const State& digest,
                                                Words& block) {
    using Word = typename Hash::Word;
    constexpr std::size_t size = sizeof(Word);
    constexpr bool big = Hash::kOrder == std::endian::big;
    for (std::size_t done = 0, piece = 0; done < link.length; done += piece) {
        const std::size_t from = link.offset + done;
        const std::size_t to = link.at + done;
        piece = size - (from % size > to % size ? from % size : to % size);
        piece = piece < link.length - done ? piece : link.length - done;
        // A rotation lines the piece up with its place, and a mask lets only its bytes through.
        const auto turn = static_cast<unsigned>((big ? from - to : to - from) % size);
        const auto moved = ops.rotate_left(digest[from / size], 8 * turn);
        const Word mask = ~Word{0} >> 8 * (size - piece) << 8 * (big ? size - piece - to % size : to % size);
        block[to / size] =
            piece == size ? moved : ops.logic(kChoose, ops.literal(mask), moved, block[to / size]);
    }
}

}  // namespace noncegrid
