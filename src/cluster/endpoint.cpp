#include "cluster/endpoint.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <nlohmann/json.hpp>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/json.hpp"

namespace noncegrid::cluster {
namespace {

constexpr int kCredentialsVersion = 1;
constexpr std::size_t kLongestHost = 253;
constexpr std::size_t kLongestLoginField = 1024;

std::uint16_t parse_port(std::string_view text) {
    std::uint16_t port = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
    if (error != std::errc() || end != text.data() + text.size() || port == 0) {
        throw InputError("the URL's port must be a number from 1 to 65535");
    }
    return port;
}

std::string optional_text(const nlohmann::json& json, const char* key) {
    if (json.contains(key) && !json[key].is_string()) {
        throw InputError(fmt::format("\"{}\" must be a string", key));
    }
    return json.value(key, "");
}

/// libnats pastes these into its login message without escaping them.
std::string login_field(const nlohmann::json& json, const char* key) {
    std::string text = optional_text(json, key);
    if (text.size() > kLongestLoginField || text.find_first_of("\"\\") != std::string::npos ||
        printable(text) != text) {
        throw InputError(fmt::format(
            "\"{}\" may have at most {} bytes, and no double quote, backslash or control character", key,
            kLongestLoginField));
    }
    return text;
}

}  // namespace

std::string host_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

bool is_ip_address(const std::string& host) {
    in6_addr address{};
    return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
           inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool is_host(const std::string& host) {
    const bool is_name = std::all_of(host.begin(), host.end(), [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
    });
    return !host.empty() && host.size() <= kLongestHost && host.find('\0') == std::string::npos &&
           (is_name || is_ip_address(host));
}

bool ServerUrl::is_loopback() const {
    if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) {
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    }
    if (in6_addr v6{}; inet_pton(AF_INET6, host.c_str(), &v6) == 1) {
        return IN6_IS_ADDR_LOOPBACK(&v6);
    }
    return host == "localhost";
}

std::string ServerUrl::text() const {
    const bool bracketed = host.find(':') != std::string::npos;
    return fmt::format("{}://{}:{}", tls ? "tls" : "nats", bracketed ? "[" + host + "]" : host, port);
}

ServerUrl parse_server_url(std::string_view text) {
    if (text.find('@') != std::string_view::npos) {
        throw InputError(
            "a login in the URL would show in the list of processes; put it in a file for --credentials");
    }
    std::string lowered(trim(text));
    std::transform(lowered.begin(), lowered.end(), lowered.begin(),
                   [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    std::string_view rest = lowered;

    ServerUrl url;
    if (const auto end = rest.find("://"); end != std::string_view::npos) {
        url.tls = rest.substr(0, end) == "tls";
        if (!url.tls && rest.substr(0, end) != "nats") {
            throw InputError("the URL must start with nats:// or tls://");
        }
        rest.remove_prefix(end + 3);
    }
    if (rest.ends_with('/')) {
        rest.remove_suffix(1);
    }
    const bool bracketed = rest.starts_with('[') && rest.find(']') != std::string_view::npos;
    const std::size_t host_end = bracketed ? rest.find(']') + 1 : std::min(rest.find(':'), rest.size());
    url.host = bracketed ? rest.substr(1, host_end - 2) : rest.substr(0, host_end);
    rest.remove_prefix(host_end);
    if (!is_host(url.host) || rest.find(',') != std::string_view::npos ||
        (!rest.empty() && !rest.starts_with(':'))) {
        throw InputError("the URL must name one server, as in tls://HOST:4222");
    }
    if (!rest.empty()) {
        url.port = parse_port(rest.substr(1));
    }
    return url;
}

Credentials parse_credentials(std::string_view text) {
    nlohmann::json json;
    try {
        json = parse_shallow_json(text);
    } catch (const InputError&) {
        // The parser's own words would quote the text around the fault, which may be the password.
        json = nullptr;
    }
    if (!json.is_object() || !json.contains("version") || !json["version"].is_number_unsigned()) {
        throw InputError("not credentials in the JSON form that `noncegrid cluster init` writes");
    }
    if (json["version"] != kCredentialsVersion) {
        throw InputError(
            fmt::format("the credentials have format version {}; this noncegrid reads version {}",
                        json["version"].get<std::uint64_t>(), kCredentialsVersion));
    }
    Credentials credentials{login_field(json, "user"), login_field(json, "password"),
                            login_field(json, "token"), optional_text(json, "ca")};
    if (credentials.user.empty() != credentials.password.empty() ||
        (!credentials.user.empty() && !credentials.token.empty())) {
        throw InputError(R"(a login is "user" and "password" together, or else "token")");
    }
    return credentials;
}

std::string format_credentials(const Credentials& credentials) {
    nlohmann::json json{{"version", kCredentialsVersion},
                        {"user", credentials.user},
                        {"password", credentials.password},
                        {"ca", credentials.ca}};
    if (!credentials.token.empty()) {
        json["token"] = credentials.token;
    }
    return json.dump(2) + "\n";
}

Endpoint::Endpoint(ServerUrl url, Credentials credentials, bool insecure)
    : url_(std::move(url)), credentials_(std::move(credentials)) {
    if (insecure || url_.is_loopback() || (url_.tls && credentials_.can_log_in())) {
        return;
    }
    const char* missing = url_.tls                    ? "--credentials"
                          : credentials_.can_log_in() ? "a tls:// URL"
                                                      : "a tls:// URL and --credentials";
    throw InputError(
        fmt::format("{} is not on loopback, so it needs {} (or --insecure on a network you trust)",
                    url_.text(), missing));
}

}  // namespace noncegrid::cluster
