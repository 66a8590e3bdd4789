// Keeps what is costly to make again for a long message: its frames and the midstate of its prefix.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "grid/frame.hpp"

namespace noncegrid {

/// Holds one job at a time. Threads may share it, so that a long suffix's schedule is in memory once.
class FrameCache {
public:
    std::shared_ptr<const Frame> frame(const std::shared_ptr<const Messages>& messages, MessageId message,
                                       Index index, const SplitPolicy& policy);

    /// The state after the whole blocks of the message's prefix.
    HashState prefix_state(const std::shared_ptr<const Messages>& messages, MessageId message);

private:
    using Key = std::tuple<std::size_t, std::size_t, SplitPolicy>;

    void switch_to(const std::shared_ptr<const Messages>& messages);

    std::mutex mutex_;
    std::shared_ptr<const Messages> messages_;
    /// A frame lasts while a launch uses it, or while it is among the recent ones.
    std::map<Key, std::weak_ptr<const Frame>> frames_;
    std::deque<std::shared_ptr<const Frame>> recent_;
    std::map<MessageId, HashState> prefix_states_;
};

}  // namespace noncegrid
