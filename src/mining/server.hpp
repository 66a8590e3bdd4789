// The address and the login of a node or a pool, and helpers for talking to either.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/numbers.hpp"

namespace noncegrid::mining {

struct Url {
    enum class Scheme { http, stratum_tcp, stratum_tls };

    Scheme scheme = Scheme::http;
    /// In lower case, and an IPv6 address without its brackets.
    std::string host;
    std::uint16_t port = 0;
    std::string path = "/";

    /// "host:port"
    std::string place() const;
};

/// Throws an InputError that does not repeat `text`, which may hold a password.
Url parse_url(std::string_view text);

std::string lower_case(std::string_view text);

struct Server {
    Url url;
    std::string user;
    std::string password;
    /// A server that is silent for this long counts as lost.
    Seconds timeout{180};

    /// Connecting and logging in get less time, since a working server answers those at once.
    Seconds login_timeout() const { return std::min(timeout, Seconds(20)); }
};

/// A server's words, made safe to show: `password` is hidden, the length is limited, and control codes are
/// escaped.
std::string server_text(std::string_view text, std::string_view password);

/// The pauses between tries, which double from half a second to half a minute.
class Backoff {
public:
    Seconds next() { return pause_ = std::clamp(2 * pause_, Seconds(0.5), Seconds(30)); }
    void reset() { pause_ = Seconds(0); }

private:
    Seconds pause_{0};
};

}  // namespace noncegrid::mining
