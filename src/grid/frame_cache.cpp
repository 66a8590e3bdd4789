#include "grid/frame_cache.hpp"

#include <algorithm>

#include "hashes/plain_hash.hpp"

namespace noncegrid {
namespace {

constexpr std::size_t kFrameCacheBytes = 8 << 20;
/// Hashing a shorter prefix again is cheaper than remembering millions of them.
constexpr std::size_t kLongPrefixBytes = 1024;

HashState state_after_whole_blocks(HashKind hash, ByteView prefix) {
    HashState state = traits(hash).initial;
    absorb(hash, state, prefix.substr(0, prefix.size() - prefix.size() % traits(hash).block_bytes()));
    return state;
}

}  // namespace

FrameCache::OfOneJob& FrameCache::of(const std::shared_ptr<const Messages>& messages) {
    jobs_.remove_if([](const OfOneJob& job) { return job.messages.expired(); });
    const auto known = std::find_if(jobs_.begin(), jobs_.end(),
                                    [&](const OfOneJob& job) { return job.messages.lock() == messages; });
    return known != jobs_.end() ? *known : jobs_.emplace_back(OfOneJob{messages});
}

std::shared_ptr<const Frame> FrameCache::frame(const std::shared_ptr<const Messages>& messages,
                                               MessageId message, Index index, const SplitPolicy& policy) {
    const std::scoped_lock lock(mutex_);
    OfOneJob& job = of(messages);
    const std::tuple key{messages->prefixes[message].size(), messages->space(message).length_at(index),
                         policy};
    if (auto known = job.frames[key].lock()) {
        return known;
    }
    // A frame's rough size. It holds the suffix, and the suffix's schedule, which is four or five times as
    // large.
    const std::size_t bytes = 6 * messages->suffix.size() + 4096;
    while (!job.recent.empty() && (job.recent.size() + 1) * bytes > kFrameCacheBytes) {
        job.recent.pop_front();
    }
    job.recent.push_back(std::make_shared<const Frame>(make_frame(*messages, message, index, policy)));
    job.frames[key] = job.recent.back();
    return job.recent.back();
}

HashState FrameCache::prefix_state(const std::shared_ptr<const Messages>& messages, MessageId message) {
    const Bytes& prefix = messages->prefixes[message];
    if (prefix.size() < kLongPrefixBytes) {
        return state_after_whole_blocks(messages->hash, prefix);
    }
    const std::scoped_lock lock(mutex_);

    const auto [entry, is_new] = of(messages).prefix_states.try_emplace(message);
    if (is_new) {
        entry->second = state_after_whole_blocks(messages->hash, prefix);
    }
    return entry->second;
}

}  // namespace noncegrid
