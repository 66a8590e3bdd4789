// Runs a hash's `compress` on symbols, to get the programs that back ends need.
#pragma once

#include <variant>

#include "codegen/dataflow.hpp"
#include "codegen/program.hpp"
#include "codegen/shape.hpp"

namespace noncegrid {

/// A search's program. Its one result is zero for a hash that passes the filter.
Program record_search(const Shape& shape, Sharing sharing = {});

// These have one stage, and the new state as their results.
/// From a `midstate` and a block in `window`; or, with `is_first`, from the hash's initial state.
Program record_block(HashKind hash, bool is_first = false);
/// The row's own links, from the `midstate` after a message's last block.
Program record_own_links(HashKind hash);

/// Whether the hash has only logic and rotations.
bool is_bitwise(HashKind hash);

/// Words at their real size, as devices and engines read them.
using PackedWords = std::variant<std::vector<std::uint32_t>, std::vector<std::uint64_t>>;

/// For each of the whole `blocks`, a row with all that a loop over the tail needs of it. For SHA that is each
/// round's schedule word plus its constant.
PackedWords tail_table(HashKind hash, ByteView blocks);

}  // namespace noncegrid
