// A miner's side of Stratum v1, the protocol of mining pools. It has no network code: lines come in, and
// lines, work and results go out.
//
//   we send      mining.subscribe   the answer has the extranonce
//   we send      mining.authorize   the login
//   it sends     mining.notify      a job, whenever it likes
//   we send      mining.submit      for each share; the answer accepts or refuses it
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "mining/feed.hpp"
#include "mining/server.hpp"
#include "mining/stratum_messages.hpp"

namespace noncegrid::mining {

/// Mining waits while this many shares are unanswered.
inline constexpr std::size_t kMostUnansweredShares = 4096;

struct PoolOptions {
    Server server;
    /// For TLS: the certificates to trust; empty for the system's.
    std::string ca_file;
    /// The bits of the version that we ask to vary.
    std::uint32_t version_mask = 0;
    std::optional<double> suggested_difficulty;
};

/// Thrown when this connection can give no work, though another may.
class UselessConnection : public ResourceError {
public:
    using ResourceError::ResourceError;
};

class Stratum {
public:
    Stratum(PoolOptions options, FeedEvents events, std::function<void(std::string_view)> send);

    /// Logs in on a new connection.
    void open();
    /// Ends the connection's work. Returns how many shares were left unanswered.
    std::size_t close();
    /// `line` is std::nullopt if it was too long. A line that makes no sense is skipped with a warning.
    /// Throws UselessConnection, or ResourceError if the login is refused.
    std::optional<Redirect> receive(std::optional<std::string_view> line);

    bool is_logged_in() const { return link_.is_logged_in; }
    /// Counts the signs that the pool still serves us: jobs that we can mine, and answers to shares.
    std::uint64_t signs_of_life() const { return signs_of_life_; }
    bool awaits_result() const { return !link_.unanswered.empty(); }

private:
    /// The state of one connection, which is reset when that closes.
    struct Link {
        Extranonce extranonce;
        double difficulty = 1;
        std::uint32_t version_mask = 0;
        bool is_subscribed = false;
        bool is_logged_in = false;
        std::optional<PoolJob> job;
        std::map<std::uint64_t, Result> unanswered;
        bool is_waiting_for_answers = false;
        unsigned warnings = 0;
    };

    std::optional<Redirect> obey(const JsonField& message);
    std::optional<Redirect> take_redirect(const JsonField& params);
    void take_job(const JsonField& params);
    void take_reply(const JsonField& message);
    void take_subscription(const JsonField& message);
    void take_login(const JsonField& message);
    void take_share_reply(std::uint64_t id, const JsonField& message);
    void set_version_mask(std::uint32_t granted);
    void offer();
    void submit(const std::string& job, std::uint32_t version_mask, const Find& find);

    void request(std::uint64_t id, std::string_view method, std::string_view params);
    void warn(const std::string& text);
    std::string shown(std::string_view text) const { return server_text(text, options_.server.password); }

    PoolOptions options_;
    FeedEvents events_;
    std::function<void(std::string_view)> send_;
    Link link_;
    /// Rises whenever the pool stops taking shares for the jobs so far. A find from an earlier epoch is not
    /// sent.
    std::uint64_t epoch_ = 0;
    std::uint64_t shares_sent_ = 0;
    std::uint64_t signs_of_life_ = 0;
};

}  // namespace noncegrid::mining
