// Calls to a Bitcoin node: JSON-RPC over HTTP, with a password or a cookie file for the login.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/notice.hpp"
#include "mining/event_loop.hpp"
#include "mining/http_client.hpp"
#include "mining/json_fields.hpp"
#include "mining/server.hpp"

namespace noncegrid::mining {

struct RpcReply {
    enum class Kind {
        result,
        /// The node understood the call, and said no.
        refusal,
        /// The node is starting, and will answer later.
        not_ready,
        /// No answer that makes sense came.
        failure,
    };

    Kind kind = Kind::failure;
    /// Why there is no result, in words that are safe to show.
    std::string why;
    std::shared_ptr<const Json> message;

    /// Whether the node dealt with the call, either way.
    bool is_answer() const { return kind == Kind::result || kind == Kind::refusal; }
    /// Only for Kind::result.
    JsonField result() const { return JsonField(*message, "reply")["result"]; }
};

class NodeRpc {
public:
    /// A `cookie_file` that is not empty takes the place of the server's user and password.
    NodeRpc(Server server, std::string cookie_file, EventLoop& loop, Notify notify);

    /// Passes the reply to `next`, later, on the loop. A refused login is thrown out of the loop as a
    /// ResourceError. A cookie file that can't be read is an InputError.
    [[nodiscard]] Pending call(const char* method, Json params, Seconds timeout,
                               const std::function<void(const RpcReply&)>& next);
    /// From now on a missing or refused cookie only fails its call. A node that restarts writes a new cookie,
    /// so one that has worked is likely to work again.
    void expect_restarts() { expects_restarts_ = true; }

    /// "the node at HOST:PORT"
    std::string name() const { return "the node at " + server_.url.place(); }
    /// The node's words, made safe to show.
    std::string shown(std::string_view text) const { return server_text(text, password_); }

private:
    RpcReply read_reply(const HttpReply& reply) const;

    Server server_;
    std::string cookie_file_;
    EventLoop& loop_;
    Notify notify_;
    /// The password of the latest call, which may have come from the cookie.
    std::string password_;
    bool expects_restarts_ = false;
};

}  // namespace noncegrid::mining
