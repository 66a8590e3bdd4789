#include "mining/pool_feed.hpp"

#include <fmt/core.h>

#include "mining/line_connection.hpp"

namespace noncegrid::mining {
namespace {

/// After a connection that lasted this long, or had a share accepted, the pauses between tries start again
/// from the shortest.
constexpr Seconds kSteadyConnection{30};

class PoolFeed : public Feed {
public:
    PoolFeed(const PoolOptions& options, EventLoop& loop, const FeedEvents& events)
        : options_(options),
          loop_(loop),
          notify_(events.notify),
          stratum_(options,
                   {events.on_work,
                    [this, on_result = events.on_result](const Result& result) {
                        if (result.answer == Result::Answer::accepted) {
                            backoff_.reset();
                        }
                        on_result(result);
                    },
                    events.notify},
                   [this](std::string_view line) { connection_->send(line); }) {
        connect(options_.server.url.port);
    }

    bool awaits_result() const override { return stratum_.awaits_result(); }

private:
    std::string name() const { return "the pool at " + url_.place(); }

    void connect(std::uint16_t port) {
        url_ = options_.server.url;
        url_.port = port;
        connection_ = connect_lines(loop_, url_, options_.ca_file,
                                    {[this] { stratum_.open(); }, [this](auto line) { receive(line); },
                                     [this](const std::string& why) { lose(why); }});
        expect_life_within(options_.server.login_timeout());
    }

    void expect_life_within(Seconds patience) {
        timer_ = after(loop_, patience, [this, patience] {
            lose(fmt::format("{} for {}", stratum_.is_logged_in() ? "it was silent" : "it did not answer",
                             format_duration(patience)));
        });
    }

    void receive(std::optional<std::string_view> line) {
        const bool was_logged_in = stratum_.is_logged_in();
        const std::uint64_t signs = stratum_.signs_of_life();
        try {
            if (const auto redirect = stratum_.receive(line)) {
                notify_(Severity::info, name() + " asks for a new connection");
                return reconnect(redirect->port.value_or(url_.port), std::max(redirect->wait, next_pause()));
            }
        } catch (const UselessConnection& error) {
            return lose(error.what());
        }
        if (stratum_.is_logged_in() && !was_logged_in) {
            logged_in_at_ = Clock::now();
            notify_(Severity::info, "logged in to " + name());
        }
        if (stratum_.signs_of_life() != signs) {
            expect_life_within(options_.server.timeout);
        }
    }

    Seconds next_pause() {
        if (stratum_.is_logged_in() && Clock::now() - *logged_in_at_ > kSteadyConnection) {
            backoff_.reset();
        }
        return backoff_.next();
    }

    void lose(const std::string& why) {
        if (!logged_in_at_) {
            throw ResourceError(fmt::format("can't mine for {}: {}", name(), why));
        }
        const Seconds pause = next_pause();
        notify_(Severity::warning,
                fmt::format("{}: {}; trying again in {}", name(), why, format_duration(pause)));
        // Go back to the user's port. One that the pool redirected us to holds for one connection only.
        reconnect(options_.server.url.port, pause);
    }

    void reconnect(std::uint16_t port, Seconds pause) {
        connection_ = nullptr;
        if (const std::size_t unanswered = stratum_.close(); unanswered > 0) {
            notify_(Severity::info, fmt::format("shares that were left unanswered: {}", unanswered));
        }
        timer_ = after(loop_, pause, [this, port] { connect(port); });
    }

    PoolOptions options_;
    EventLoop& loop_;
    Notify notify_;
    Stratum stratum_;
    Url url_;
    std::shared_ptr<LineConnection> connection_;
    /// The wait for the pool's next sign of life, or for our next try.
    Pending timer_;
    Backoff backoff_;
    /// The time of the latest login. Until there has been one, a failure ends the run.
    std::optional<Clock::time_point> logged_in_at_;
};

}  // namespace

FeedMaker pool_feed(PoolOptions options) {
    return [options = std::move(options)](EventLoop& loop, const FeedEvents& events) {
        return std::make_unique<PoolFeed>(options, loop, events);
    };
}

}  // namespace noncegrid::mining
