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

/// Asio's handlers keep a connection alive, so its owner closes it, and from then on they do nothing.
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

    /// The connection is closed by then.
    virtual void on_failure(const ErrorCode& error) = 0;

    /// Whether the connection is still open after a step that ended with `error`.
    bool survives(const ErrorCode& error) {
        if (error && !is_closed_) {
            close();
            on_failure(error);
        }
        return !is_closed_;
    }

    /// A handler that goes on with `next`, and the bytes moved, if the step worked. All have one type, which
    /// keeps Asio's templates few.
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

/// The owner's hold on `connection`, which closes it when dropped.
template <class Connection>
std::shared_ptr<Connection> closed_when_dropped(const std::shared_ptr<Connection>& connection) {
    return {connection.get(), [connection](Connection*) { connection->close(); }};
}

}  // namespace noncegrid::mining
