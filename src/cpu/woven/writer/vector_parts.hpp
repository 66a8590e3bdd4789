// What the vectors do in each kind of routine. The rounds and the schedule are those of hashes/sha2.hpp.
#pragma once

#include "cpu/woven/writer/vector_code.hpp"

namespace noncegrid::woven {

/// Adds y's terms to x's, as VectorBlock::start_schedule does, and goes on to the end of the schedule.
void record_live_schedule(VectorCode& code, std::uint32_t y_words);

/// The schedule of double SHA-256's second hash, whose block is the first digest and its padding.
void record_second_schedule(VectorCode& code);

/// The rounds of a call's last group, on common inputs.
void record_rounds(VectorCode& code, std::size_t first_pair);

}  // namespace noncegrid::woven
