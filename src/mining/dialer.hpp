// The start of every connection: looking up a host, and connecting to it. Only the files that use Asio
// include this.
#pragma once

// Asio 1.74 uses std::exchange without including it.
#include <utility>
// clang-format off
#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
// clang-format on

#include "mining/event_loop.hpp"
#include "mining/server.hpp"

namespace noncegrid::mining {

/// The base of a connection. Each handler that Asio holds shares its ownership, so it can outlive its user.
/// That user must call `close`, after which the handlers do nothing.
class Dialer : public std::enable_shared_from_this<Dialer> {
public:
    using ErrorCode = boost::system::error_code;
    using Tcp = boost::asio::ip::tcp;

    explicit Dialer(EventLoop& loop) : resolver_(loop.context()), socket_(loop.context()) {}
    Dialer(const Dialer&) = delete;
    Dialer& operator=(const Dialer&) = delete;
    virtual ~Dialer() = default;

    void close() {
        is_closed_ = true;
        resolver_.cancel();
        ErrorCode ignored;
        socket_.close(ignored);
    }

protected:
    using Handler = std::function<void(const ErrorCode&, std::size_t)>;

    /// Called at most once, after the connection has been closed.
    virtual void on_failure(const ErrorCode& error) = 0;

    /// Closes the connection if a step ended with `error`. Returns whether it is still open.
    bool survives(const ErrorCode& error) {
        if (error && !is_closed_) {
            close();
            on_failure(error);
        }
        return !is_closed_;
    }

    /// Makes the handler for one step. If the step works, it calls `next` with the number of bytes moved. All
    /// handlers have one type, so that Asio's templates compile quickly.
    Handler then(std::function<void(std::size_t)> next) {
        return
            [self = shared_from_this(), next = std::move(next)](const ErrorCode& error, std::size_t bytes) {
                if (self->survives(error)) {
                    next(bytes);
                }
            };
    }

    void dial(const Url& url, std::function<void()> on_connected) {
        const Handler connected = then([this, on_connected = std::move(on_connected)](std::size_t) {
            ErrorCode ignored;
            socket_.set_option(Tcp::no_delay(true), ignored);
            on_connected();
        });
        resolver_.async_resolve(url.host, std::to_string(url.port), Tcp::resolver::numeric_service,
                                [self = shared_from_this(), connected](
                                    const ErrorCode& error, const Tcp::resolver::results_type& places) {
                                    if (self->survives(error)) {
                                        boost::asio::async_connect(
                                            self->socket_, places,
                                            [connected](const ErrorCode& outcome, const Tcp::endpoint&) {
                                                connected(outcome, 0);
                                            });
                                    }
                                });
    }

    Tcp::resolver resolver_;
    Tcp::socket socket_;
    bool is_closed_ = false;
};

/// A pointer to `connection` that closes it when its last copy is dropped.
template <class Connection>
std::shared_ptr<Connection> closed_when_dropped(const std::shared_ptr<Connection>& connection) {
    return {connection.get(), [connection](Connection*) { connection->close(); }};
}

}  // namespace noncegrid::mining
