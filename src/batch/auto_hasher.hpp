// Hashing on the CPU or a GPU, whichever proves faster on the batches themselves, copies included.
#pragma once

#include "base/notice.hpp"
#include "base/numbers.hpp"
#include "batch/batch_hasher.hpp"

namespace noncegrid {

struct AutoHashing {
    BatchHasherFactory cpu;
    /// Starts the GPU, in the background and at most once. Returns an empty factory if the machine has none;
    /// a ResourceError becomes a warning.
    std::function<BatchHasherFactory()> open_gpu;
    /// Called from any thread.
    Notify notify;
    /// The GPU is started only if a thread has more hashing than this ahead of it.
    Seconds worth_starting{2};
    std::function<Clock::time_point()> now = Clock::now;
};

BatchHasherFactory auto_hashers(AutoHashing choice);

}  // namespace noncegrid
