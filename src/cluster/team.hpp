// All of a machine's GPUs or CPU threads as one back end, so that the controller deals with one worker.
#pragma once

#include <memory>
#include <vector>

#include "job/backend.hpp"

namespace noncegrid::cluster {

/// The members take pieces of each lease in turn, sized to their rates and ever smaller, so that they finish
/// together however unequal they are.
class Team : public Backend {
public:
    /// There must be at least one.
    explicit Team(std::vector<std::shared_ptr<Backend>> backends);

    BackendInfo info(HashKind hash) const override;
    ScanReport scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                    const std::stop_token& stop) override;

private:
    class Deal;

    struct Member {
        std::shared_ptr<Backend> backend;
        /// Its recent work, in SHA-256 blocks, and the time that took.
        double blocks;
        double seconds;

        double rate() const { return blocks / seconds; }
    };

    std::vector<Member> members_;
};

}  // namespace noncegrid::cluster
