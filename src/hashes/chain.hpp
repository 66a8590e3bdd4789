// Puts one hash's digest into the block of the next, in any kind of value. It takes only rotations and logic.
#pragma once

#include "hashes/link.hpp"
#include "hashes/operations.hpp"

namespace noncegrid {

/// `block` starts as the link's constant words.
template <class Hash, class Ops, class State, class Words>
[[gnu::always_inline]] inline void place_digest(Ops& ops, const LinkBlock& link, const State& digest,
                                                Words& block) {
    using Word = typename Hash::Word;
    constexpr std::size_t size = sizeof(Word);
    constexpr bool big = Hash::kOrder == std::endian::big;
    // Each piece is a run of bytes that lie in one word of the digest, and go to one word of the block.
    for (std::size_t done = 0, piece = 0; done < link.length; done += piece) {
        const std::size_t from = link.offset + done;
        const std::size_t to = link.at + done;
        piece = size - (from % size > to % size ? from % size : to % size);
        piece = piece < link.length - done ? piece : link.length - done;
        const auto turn = static_cast<unsigned>((big ? from - to : to - from) % size);
        const auto moved = ops.rotate_left(digest[from / size], 8 * turn);
        const Word mask = ~Word{0} >> 8 * (size - piece) << 8 * (big ? size - piece - to % size : to % size);
        block[to / size] =
            piece == size ? moved : ops.logic(kChoose, ops.literal(mask), moved, block[to / size]);
    }
}

}  // namespace noncegrid
