// The CPU back end, and its choice of engine. An engine is the hashing code for one instruction set, or for a
// mix of two.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu/sha/kept_states.hpp"
#include "grid/executor.hpp"
#include "grid/frame_cache.hpp"
#include "job/backend.hpp"

namespace noncegrid {

struct EngineInfo {
    std::string name;
    std::string description;
    /// Whether this processor can run it.
    bool usable;
    std::vector<HashKind> hashes;
};

/// Every engine of this build.
std::vector<EngineInfo> cpu_engines();

/// The fastest usable one of `engines`, which are in the order of `cpu_engines`.
std::string fastest_engine(const std::vector<EngineInfo>& engines, HashKind hash);

/// Whether there is an engine of that name which can't compute `hash`.
bool lacks_hash(const std::string& engine, HashKind hash);

/// The engine that will hash `hash`: `requested`, or the fastest if that is empty. Throws InputError if the
/// requested one is unknown, unusable or lacks the hash.
std::string choose_engine(HashKind hash, const std::string& requested);

std::unique_ptr<Executor> make_cpu_executor(
    const std::string& engine, std::shared_ptr<KeptStates> kept = std::make_shared<KeptStates>());

/// One thread's back end. It computes each hash with `choose_engine(hash, engine)`, and throws as that does.
/// Threads with the same `engine` may share `cache` and `kept`.
std::unique_ptr<Backend> make_cpu_backend(const std::string& engine, std::shared_ptr<FrameCache> cache,
                                          std::shared_ptr<KeptStates> kept = std::make_shared<KeptStates>());

/// The threads that this process can keep busy, given its affinity mask and CPU quota.
unsigned usable_cpu_threads();

}  // namespace noncegrid
