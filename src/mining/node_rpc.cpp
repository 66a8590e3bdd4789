#include "mining/node_rpc.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"

namespace noncegrid::mining {

/// Bitcoin Core's error code while it loads its chain.
constexpr int kRpcWarmingUp = -28;

NodeRpc::NodeRpc(Server server, std::string cookie_file, EventLoop& loop, Notify notify)
    : server_(std::move(server)),
      cookie_file_(std::move(cookie_file)),
      loop_(loop),
      notify_(std::move(notify)) {}

Pending NodeRpc::call(const char* method, Json params, Seconds timeout,
                      const std::function<void(const RpcReply&)>& next) {
    std::string login = server_.user + ":" + server_.password;
    try {
        if (!cookie_file_.empty()) {
            login = trim(naming("--cookie", [&] { return read_text_file(cookie_file_, 4096); }));
        }
    } catch (const InputError& error) {
        if (!expects_restarts_) {
            throw;
        }
        return after(loop_, Seconds(0), [next, why = std::string(error.what())] { next({.why = why}); });
    }
    password_ = login.substr(login.find(':') + 1);
    notify_(Severity::debug, std::string("calling ") + method);
    const Json request{{"jsonrpc", "1.0"}, {"id", 1}, {"method", method}, {"params", std::move(params)}};
    return http_post(loop_, server_.url, login, json_line(request), timeout,
                     [this, next](const HttpReply& reply) { next(read_reply(reply)); });
}

RpcReply NodeRpc::read_reply(const HttpReply& reply) const {
    using enum RpcReply::Kind;
    if (reply.status == 0) {
        return {failure, reply.body};
    }
    if (reply.status == 401 && (cookie_file_.empty() || !expects_restarts_)) {
        throw ResourceError(
            name() + " refused the login (HTTP 401); give its right --cookie FILE, or --user and --password");
    }
    try {
        const auto message = std::make_shared<const Json>(parse_json_object(reply.body));
        const JsonField error = JsonField(*message, "reply")["error"];
        if (error) {
            const Json& words = error["message"].json();
            return {error["code"].json() == kRpcWarmingUp ? not_ready : refusal,
                    shown(words.is_string() ? words.get<std::string>() : json_line(error.json()))};
        }
        if (reply.status == 200 && message->contains("result")) {
            return {result, {}, message};
        }
    } catch (const InputError&) {
        // The body is not JSON, so only the HTTP status can be reported.
    }
    return {reply.status == 403 ? refusal : failure,
            fmt::format("it answered HTTP {} with no JSON-RPC result", reply.status)};
}

}  // namespace noncegrid::mining
