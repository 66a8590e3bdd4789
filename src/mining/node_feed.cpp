#include "mining/node_feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "mining/block_template.hpp"
#include "mining/node_rpc.hpp"

namespace noncegrid::mining {
namespace {

/// How often to ask for a template. Even with a long poll, that keeps the header's time fresh and shows
/// whether the node is still there.
constexpr Seconds kRefreshWithLongPoll{30};
constexpr Seconds kRefreshWithout{1};
constexpr Seconds kLongestLongPoll{24 * 3600};

/// The usual round is:
///
///   connect -> take_network -> refresh -> adopt -> offer -> (a find) -> submit -> take_verdict -> refresh
///
/// Beside it runs a long poll: a call for a template that the node answers only once the template has
/// changed. A call that fails leads to `lose`, which pauses and then starts again at `connect`.
class NodeFeed : public Feed {
public:
    NodeFeed(NodeOptions options, EventLoop& loop, FeedEvents events)
        : options_(std::move(options)),
          loop_(loop),
          events_(std::move(events)),
          rpc_(options_.server, options_.cookie_file, loop, events_.notify) {
        connect();
    }

    bool awaits_result() const override { return solved_.has_value(); }

private:
    struct Solved {
        Result result;
        std::string hex;
        unsigned times_sent = 0;
    };

    void lose(const RpcReply& reply) {
        if (!has_worked_ && reply.kind != RpcReply::Kind::not_ready) {
            throw ResourceError(fmt::format("can't mine for {}: {}", rpc_.name(), reply.why));
        }
        const Seconds pause = reconnection_.next();
        events_.notify(Severity::warning, fmt::format("{}: {}; trying again in {}", rpc_.name(), reply.why,
                                                      format_duration(pause)));
        events_.on_work(std::nullopt);
        is_connected_ = false;
        long_poll_ = resumption_ = nullptr;
        request_ = after(loop_, pause, [this] { connect(); });
    }

    /// The first call of each connection asks for the node's network, since another node may have taken its
    /// place.
    void connect() {
        request_ = rpc_.call("getblockchaininfo", Json::array(), options_.server.login_timeout(),
                             [this](const RpcReply& reply) { take_network(reply); });
    }

    void take_network(const RpcReply& reply) {
        if (!reply.is_answer()) {
            return lose(reply);
        }
        const bool names_network =
            reply.kind == RpcReply::Kind::result && reply.result()["chain"].json().is_string();
        const std::vector<std::string>& allowed = options_.payout.networks;
        if (!names_network && !allowed.empty()) {
            return lose({.why = "it does not name its network, so the address can't be checked; "
                                "--coinbase-script needs no check"});
        }
        network_ = names_network ? reply.result()["chain"].json().get<std::string>() : "";
        if (!allowed.empty() && std::find(allowed.begin(), allowed.end(), network_) == allowed.end()) {
            throw InputError(
                fmt::format("--coinbase-addr: the address is for the network {}, but {} is on {}",
                            fmt::join(allowed, " or "), rpc_.name(), rpc_.shown(network_)));
        }
        solved_ ? submit() : refresh();
    }

    Json template_request() const {
        Json request{{"rules", {"segwit"}}, {"capabilities", {"coinbasevalue", "longpoll"}}};
        if (network_ == "signet" || network_.empty()) {
            request["rules"].push_back("signet");
        }
        return request;
    }

    void refresh() {
        ++refreshes_;
        request_ = rpc_.call("getblocktemplate", Json::array({template_request()}), options_.server.timeout,
                             [this](const RpcReply& reply) { adopt(reply); });
    }

    /// A routine refresh leaves the long poll open. Bitcoin Core keeps a thread busy for each poll that is
    /// abandoned.
    void long_poll() {
        Json request = template_request();
        request["longpollid"] = template_->long_poll_id;
        long_poll_ = rpc_.call(
            "getblocktemplate", Json::array({request}), kLongestLongPoll,
            [this, refreshes = refreshes_, id = template_->long_poll_id](const RpcReply& reply) {
                long_poll_ = nullptr;
                if (solved_) {
                    return;
                }
                if (reply.kind != RpcReply::Kind::result || reply.result()["longpollid"].json() == id) {
                    // A node that fails or answers at once must not be asked without a pause.
                    request_ = after(loop_, kRefreshWithout, [this] { refresh(); });
                } else if (refreshes != refreshes_) {
                    // Another template has been asked for since, and there is no telling which is newer.
                    refresh();
                } else {
                    adopt(reply);
                }
            });
    }

    void adopt(const RpcReply& reply) {
        if (reply.kind != RpcReply::Kind::result) {
            return lose(reply);
        }
        try {
            template_ =
                std::make_shared<const BlockTemplate>(parse_block_template(reply.result().json(), network_));
        } catch (const UnminableTemplate& error) {
            throw InputError(fmt::format("can't mine for {}: {}", rpc_.name(), rpc_.shown(error.what())));
        } catch (const InputError& error) {
            return lose(
                {.why = std::string("its description of the next block makes no sense: ") + error.what()});
        }
        if (!std::exchange(is_connected_, true)) {
            events_.notify(Severity::info,
                           fmt::format("mining block {} for {}{}", template_->height, rpc_.name(),
                                       network_.empty() ? "" : ", on " + rpc_.shown(network_)));
        }
        has_worked_ = true;
        rpc_.expect_restarts();
        reconnection_.reset();
        const bool polls = !template_->long_poll_id.empty();
        request_ =
            after(loop_, polls ? std::min(kRefreshWithLongPoll, options_.server.timeout) : kRefreshWithout,
                  [this] { refresh(); });
        if (polls && !long_poll_) {
            long_poll();
        }
        if (!resumption_) {
            offer();
        }
    }

    void offer() {
        Work work = template_->work(options_.payout.script, options_.message);
        // Version bits that the node has set are its votes on new rules, so they must not vary.
        work.version_mask = options_.version_mask & ~work.header.version;
        work.deliver = [this, block = template_](const Find& find) {
            if (!solved_) {
                solved_ = Solved{{.find = find, .height = block->height}, to_hex(block->block(find))};
                events_.on_work(std::nullopt);
                submit();
            }
        };
        events_.on_work(std::move(work));
    }

    /// The block is kept until the node has answered, through any number of lost connections.
    void submit() {
        ++refreshes_;
        ++solved_->times_sent;
        request_ = rpc_.call("submitblock", Json::array({solved_->hex}), options_.server.timeout,
                             [this](const RpcReply& reply) { take_verdict(reply); });
    }

    void take_verdict(const RpcReply& reply) {
        if (!reply.is_answer()) {
            return lose(reply);
        }
        const Result result = result_of(*std::exchange(solved_, std::nullopt), reply);
        if (result.answer == Result::Answer::rejected) {
            // The next block probably has the same fault. Without a pause, a network with easy blocks would
            // be sent a thousand bad ones a second.
            resumption_ = after(loop_, rejection_.next(), [this] {
                resumption_ = nullptr;
                // If another block has been sent meanwhile, its verdict will bring the refresh.
                if (!solved_) {
                    refresh();
                }
            });
        } else {
            rejection_.reset();
            long_poll_ = nullptr;
            refresh();
        }
        events_.on_result(result);
    }

    Result result_of(const Solved& solved, const RpcReply& reply) const {
        Result result = solved.result;
        result.reason = reply.why;
        if (reply.kind == RpcReply::Kind::result) {
            const Json& verdict = reply.result().json();
            const std::string words = verdict.is_string() ? verdict.get<std::string>() : json_line(verdict);
            // A block that was sent again may have arrived the first time.
            if (verdict.is_null() || (solved.times_sent > 1 && words.ends_with("duplicate"))) {
                return result;
            }
            result.reason = rpc_.shown(words);
        }
        const bool is_stale = result.reason.ends_with("inconclusive") || result.reason.starts_with("stale");
        result.answer = is_stale ? Result::Answer::stale : Result::Answer::rejected;
        return result;
    }

    NodeOptions options_;
    EventLoop& loop_;
    FeedEvents events_;
    NodeRpc rpc_;
    std::string network_;
    std::shared_ptr<const BlockTemplate> template_;
    std::optional<Solved> solved_;
    /// Until a first template has come, a failure ends the run.
    bool has_worked_ = false;
    bool is_connected_ = false;
    /// Counts refreshes and submissions, so that a long poll can tell whether its answer may be out of date.
    std::uint64_t refreshes_ = 0;
    Backoff reconnection_;
    Backoff rejection_;
    /// The call in progress, apart from the long poll, or else the timer for the next one.
    Pending request_;
    Pending long_poll_;
    /// The pause after a rejected block. No work is offered until it ends.
    Pending resumption_;
};

}  // namespace

FeedMaker node_feed(NodeOptions options) {
    return [options = std::move(options)](EventLoop& loop, FeedEvents events) {
        return std::make_unique<NodeFeed>(options, loop, std::move(events));
    };
}

}  // namespace noncegrid::mining
