// The `nostr` puzzle: NIP-13 proof of work on the NIP-01 id of an event. It never touches keys or signatures.
#pragma once

#include "base/notice.hpp"
#include "puzzles/puzzle.hpp"

namespace noncegrid {

inline constexpr unsigned kMaxEventBits = 256;
inline constexpr std::size_t kMaxEventFileBytes = 4 << 20;

/// Mines the event in `json`. Its nonce tags give way to a new one that commits to `zero_bits`, and its
/// `sig` is dropped. Throws InputError unless it is an event.
Puzzle nostr_puzzle(std::string_view json, unsigned zero_bits, const Notify& notify);

/// Recomputes the id. An event is worth the zero bits that its nonce tag names ("commits to"), even if its id
/// has more by luck. They must be at least `zero_bits`.
Verdict verify_event(std::string_view json, unsigned zero_bits, const Notify& notify);

}  // namespace noncegrid
