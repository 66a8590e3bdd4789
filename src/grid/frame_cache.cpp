#include "grid/frame_cache.hpp"

namespace noncegrid {
namespace {

constexpr std::size_t kFrameCacheBytes = 8 << 20;
/// Hashing a shorter prefix again is cheaper than remembering millions of them.
constexpr std::size_t kLongPrefixBytes = 1024;

HashState state_after_whole_blocks(HashKind hash, ByteView prefix) {
    HashState state = starting_state(hash);
    absorb(hash, state, prefix.substr(0, prefix.size() - prefix.size() % traits(hash).block_bytes()));
    return state;
}

}  // namespace

void FrameCache::switch_to(const std::shared_ptr<const Messages>& messages) {
    if (messages_ != messages) {
        messages_ = messages;
        frames_.clear();
        recent_.clear();
        prefix_states_.clear();
    }
}

std::shared_ptr<const Frame> FrameCache::frame(const std::shared_ptr<const Messages>& messages,
                                               MessageId message, Index index, const SplitPolicy& policy) {
    const std::scoped_lock lock(mutex_);
    switch_to(messages);
    const Key key{messages->prefixes[message].size(), messages->space(message).length_at(index), policy};
    if (auto known = frames_[key].lock()) {
        return known;
    }
    // A schedule is four or five times the size of its block.
    const std::size_t bytes = 5 * messages->suffix.size() + 4096;
    while (!recent_.empty() && (recent_.size() + 1) * bytes > kFrameCacheBytes) {
        recent_.pop_front();
    }
    recent_.push_back(std::make_shared<const Frame>(make_frame(*messages, message, index, policy)));
    frames_[key] = recent_.back();
    return recent_.back();
}

HashState FrameCache::prefix_state(const std::shared_ptr<const Messages>& messages, MessageId message) {
    const Bytes& prefix = messages->prefixes[message];
    if (prefix.size() < kLongPrefixBytes) {
        return state_after_whole_blocks(messages->hash, prefix);
    }
    const std::scoped_lock lock(mutex_);
    switch_to(messages);
    const auto [entry, is_new] = prefix_states_.try_emplace(message);
    if (is_new) {
        entry->second = state_after_whole_blocks(messages->hash, prefix);
    }
    return entry->second;
}

}  // namespace noncegrid
