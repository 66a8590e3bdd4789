// Plain hashing on the host, one block at a time: for midstates, and for the answers that kernels are tested
// against. A midstate is the state after a message's first blocks. Messages that start with the same blocks
// can all go on from it.
#pragma once

#include <span>

#include "hashes/link.hpp"

namespace noncegrid {

/// The words of `bytes`, which holds at most one block; the rest are zero.
Block read_block(HashKind hash, ByteView bytes);

/// Hashes one block into `state`.
void absorb(HashKind hash, HashState& state, const Block& block);
/// `blocks` holds whole blocks.
void absorb(HashKind hash, HashState& state, ByteView blocks);

/// The digest, given the state after a message's last block. With `links`, it is the last link's digest.
Bytes finish_hash(HashKind hash, const HashState& state, std::span<const Link> links);

Bytes plain_hash(HashKind hash, ByteView message);

LinkBlock link_block(HashKind hash, const Link& link);

}  // namespace noncegrid
