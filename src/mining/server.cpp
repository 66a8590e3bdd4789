#include "mining/server.hpp"

#include <fmt/core.h>

#include <charconv>
#include <map>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "mining/json_fields.hpp"

namespace noncegrid::mining {
namespace {

constexpr std::size_t kLongestServerText = 400;

/// Replaces `secret` with ***. One of up to 3 bytes is replaced only as a whole word: for the password "x",
/// "e***tranonce" would give it away.
void hide(std::string& text, std::string_view secret) {
    const auto is_in_word = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    for (std::size_t at = 0;
         !secret.empty() && at < kLongestServerText && (at = text.find(secret, at)) != std::string::npos;
         ++at) {
        if (secret.size() > 3 || (!is_in_word(at - 1) && !is_in_word(at + secret.size()))) {
            text.replace(at, secret.size(), "***");
            at += 2;
        }
    }
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string lower(text);
    std::transform(lower.begin(), lower.end(), lower.begin(),
                   [](unsigned char c) { return std::tolower(c); });
    return lower;
}

std::string Url::place() const {
    return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                               : fmt::format("[{}]:{}", host, port);
}

Url parse_url(std::string_view text) {
    const std::map<std::string, Url::Scheme> schemes{{"http", Url::Scheme::http},
                                                     {"stratum+tcp", Url::Scheme::stratum_tcp},
                                                     {"stratum+ssl", Url::Scheme::stratum_tls},
                                                     {"stratum+tls", Url::Scheme::stratum_tls}};
    text = trim(text);
    const std::size_t scheme_end = text.find("://");
    const auto scheme = schemes.find(lower_case(text.substr(0, scheme_end)));
    if (scheme_end == std::string_view::npos || scheme == schemes.end()) {
        throw InputError(
            "it must start with http:// for a node, or stratum+tcp:// or stratum+ssl:// for a pool");
    }
    if (text.find('@') != std::string_view::npos) {
        throw InputError("give the login with --user and --password, not in the address");
    }
    if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c <= ' ' || c > '~'; })) {
        throw InputError("it holds a space, or a character that is not ASCII");
    }
    text.remove_prefix(scheme_end + 3);
    const std::string_view place = text.substr(0, text.find('/'));
    const std::size_t colon = std::min(place.rfind(':'), place.size());
    std::string_view host = place.substr(0, colon);
    const std::string_view port = place.substr(std::min(colon + 1, place.size()));
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed) {
        host = host.substr(1, host.size() - 2);
    }
    Url url{scheme->second, lower_case(host)};
    const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), url.port);
    if (host.empty() || host.find_first_of(bracketed ? "[]" : "[]:") != std::string_view::npos ||
        error != std::errc() || end != port.data() + port.size() || url.port == 0) {
        throw InputError("it needs a host and a port from 1 to 65535, as in " + scheme->first +
                         "://HOST:PORT");
    }
    if (place.size() < text.size()) {
        url.path = text.substr(place.size());
    }
    return url;
}

std::string server_text(std::string_view text, std::string_view password) {
    std::string shown(text);
    hide(shown, password);
    // Inside JSON, a password with a quote or a backslash is spelled differently.
    const std::string as_json = json_line(password);
    if (const std::string_view escaped(as_json.data() + 1, as_json.size() - 2); escaped != password) {
        hide(shown, escaped);
    }
    return printable(shown.substr(0, kLongestServerText)) + (shown.size() > kLongestServerText ? "..." : "");
}

}  // namespace noncegrid::mining
