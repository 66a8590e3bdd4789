// Keeps what is costly to make again for a long message: its frames and the midstate of its prefix.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "grid/frame.hpp"

namespace noncegrid {

/// Threads may share it, so that a long suffix's schedule is in memory once. It keeps no job alive.
class FrameCache {
public:
    /// As `make_frame`, but it reuses a frame that it still has.
    std::shared_ptr<const Frame> frame(const std::shared_ptr<const Messages>& messages, MessageId message,
                                       Index index, const SplitPolicy& policy);

    /// The state after the whole blocks of the message's prefix.
    HashState prefix_state(const std::shared_ptr<const Messages>& messages, MessageId message);

private:
    struct OfOneJob {
        std::weak_ptr<const Messages> messages;
        /// By the lengths of prefix and nonce. A frame lasts while a launch uses it, or while it is recent.
        std::map<std::tuple<std::size_t, std::size_t, SplitPolicy>, std::weak_ptr<const Frame>> frames;
        /// Keeps the newest frames alive, oldest first.
        std::deque<std::shared_ptr<const Frame>> recent;
        /// Only for long prefixes.
        std::map<MessageId, HashState> prefix_states;
    };

    OfOneJob& of(const std::shared_ptr<const Messages>& messages);

    std::mutex mutex_;
    std::list<OfOneJob> jobs_;
};

}  // namespace noncegrid
