// A feed is where work comes from, and where finds go: our own chain, a node or a pool.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/notice.hpp"
#include "mining/event_loop.hpp"
#include "mining/work.hpp"

namespace noncegrid::mining {

/// What became of a block or a share.
struct Result {
    /// A stale one was right, but came after the work had moved on.
    enum class Answer { accepted, stale, rejected };

    Find find;
    Answer answer = Answer::accepted;
    /// The server's, fit to be shown.
    std::string reason;
    /// A block has a height; a share has the name of its job.
    std::optional<std::uint32_t> height;
    std::string job;
};

/// A feed calls these on its loop's thread, which is also where its work's finds are delivered.
struct FeedEvents {
    /// This takes the place of all earlier work. Nothing means "wait".
    std::function<void(std::optional<Work>)> on_work;
    std::function<void(const Result&)> on_result;
    Notify notify;
};

/// It starts when it is made. A failure that ends the run is thrown out of the loop.
class Feed {
public:
    virtual ~Feed() = default;
    /// Whether something has been sent whose result is still to come.
    virtual bool awaits_result() const = 0;
};

using FeedMaker = std::function<std::unique_ptr<Feed>(EventLoop&, FeedEvents)>;

}  // namespace noncegrid::mining
