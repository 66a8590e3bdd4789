// The test that each kernel and engine passes before its first real launch.
#pragma once

#include "grid/executor.hpp"

namespace noncegrid {

/// Runs a corner of `launch` on the idle `executor`, and throws ResourceError unless the hits are those of
/// plain hashing.
void require_known_answer(Executor& executor, std::uint64_t kernel, const Launch& launch,
                          const Messages& messages);

}  // namespace noncegrid
