#include "cli/mine_servers.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "base/files.hpp"
#include "base/line_splitter.hpp"
#include "mining/line_connection.hpp"

namespace noncegrid::cli {
namespace {

using mining::Server;

constexpr std::size_t kMostServers = 32;
constexpr std::size_t kLongestPassword = 4096;

/// The option's value for each of `count` servers, as `parse` reads it; empty if it is not given.
template <class Parse>
std::vector<std::string> for_each_server(const Arguments& arguments, const std::string& name,
                                         std::size_t count, Parse parse) {
    std::vector<std::string> values = arguments.all(name);
    if (values.size() > 1 && values.size() != count) {
        throw InputError(fmt::format("{} has {} values, for {}; give one for all of them, or one for each {}",
                                     mention(name), values.size(), counted(count, "server"), mention("url")));
    }
    for (std::string& value : values) {
        value = naming(mention(name), [&] { return parse(value); });
    }
    if (values.size() == 1) {
        values.resize(count, std::string(values[0]));
    }
    return values;
}

std::string read_password_file(const std::string& path) {
    const std::string text = path.empty() ? "" : read_text_file(path, kLongestPassword);
    std::string_view rest = text;
    std::string_view line = take_line(rest);
    if (!trim(rest).empty()) {
        throw InputError(file_name(path) + " must hold the password alone, on one line");
    }
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    return std::string(line);
}

std::string parse_userpass(const std::string& text) {
    if (text.find(':') == std::string::npos) {
        throw InputError("it must be USER:PASSWORD");
    }
    return text;
}

std::string parse_cookie_path(const std::string& path) {
    if (path == "-") {
        throw InputError("it can't be stdin, since it is read anew for each call");
    }
    return path;
}

/// A node's password may guard a wallet, and a pool is a stranger who is often sent it in clear.
void refuse_one_password_for_both_kinds(const Arguments& arguments, const std::vector<Server>& servers) {
    for (const char* name : {"password", "password-file", "userpass"}) {
        if (arguments.all(name).size() > 1) {
            return;
        }
    }
    std::map<Server::Kind, std::string> takers;
    for (const Server& server : servers) {
        if (!server.url.password && !server.password.empty()) {
            takers.try_emplace(server.kind, server.name());
        }
    }
    if (takers.size() > 1) {
        throw InputError(fmt::format(
            "one password would go to both {} and {}; give one for each {}, or a {} for the node",
            takers[Server::Kind::node], takers[Server::Kind::pool], mention("url"), mention("cookie")));
    }
}

/// Where every server could use the cookie, it and a login say the same thing, and the command line's wins.
bool prefers_login_to_cookie(const Arguments& arguments) {
    const auto is_typed = [&](const char* name) {
        return arguments.has(name) && !arguments.from_file.contains(name);
    };
    const bool is_login_typed =
        std::ranges::any_of(std::array{"user", "password", "password-file", "userpass"}, is_typed);
    if (is_login_typed == is_typed("cookie")) {
        arguments.allow_one_of({"cookie", "user"});
        arguments.allow_one_of({"cookie", "password", "password-file", "userpass"});
    }
    return is_login_typed;
}

void read_logins(const Arguments& arguments, std::vector<Server>& servers) {
    arguments.allow_one_of({"password", "password-file", "userpass"});
    arguments.allow_one_of({"user", "userpass"});
    const auto each = [&](const char* name, auto parse) {
        return for_each_server(arguments, name, servers.size(), parse);
    };
    auto users = each("user", std::identity());
    auto passwords = arguments.has("password") ? each("password", std::identity())
                                               : each("password-file", read_password_file);
    for (const std::string& both : each("userpass", parse_userpass)) {
        users.push_back(both.substr(0, both.find(':')));
        passwords.push_back(both.substr(both.find(':') + 1));
    }
    const char* const from_environment = std::getenv("NONCEGRID_PASSWORD");
    passwords.resize(servers.size(), from_environment != nullptr ? from_environment : "");
    auto cookies = each("cookie", parse_cookie_path);
    cookies.resize(servers.size());

    for (std::size_t i = 0; i < servers.size(); ++i) {
        if (servers[i].kind == Server::Kind::node && !servers[i].url.user) {
            servers[i].cookie_file = cookies[i];
        }
    }
    const auto has_cookie = [](const Server& server) { return !server.cookie_file.empty(); };
    const bool drops_cookies = std::ranges::all_of(servers, has_cookie) && prefers_login_to_cookie(arguments);

    for (std::size_t i = 0; i < servers.size(); ++i) {
        Server& server = servers[i];
        if (has_cookie(server) && !drops_cookies) {
            continue;
        }
        server.cookie_file.clear();
        if (server.kind == Server::Kind::pool && !server.url.user && users.empty()) {
            throw InputError(mention("user") + " is required for a pool");
        }
        server.user = server.url.user.value_or(users.empty() ? "" : users[i]);
        server.password = server.url.password.value_or(passwords[i]);
        if (server.kind == Server::Kind::pool && !(is_utf8(server.user) && is_utf8(server.password))) {
            throw InputError("a pool's " + mention("user") + " and " + mention("password") +
                             " must be UTF-8");
        }
        if (server.user.size() > kLongestPassword || server.password.size() > kLongestPassword) {
            throw InputError(fmt::format("{} and {} have at most {} bytes each", mention("user"),
                                         mention("password"), kLongestPassword));
        }
    }
}

void read_ca_files(const Arguments& arguments, std::vector<Server>& servers) {
    const auto files = for_each_server(arguments, "ca-file", servers.size(), std::identity());
    if (!files.empty() && std::none_of(servers.begin(), servers.end(), std::mem_fn(&Server::has_tls))) {
        throw InputError(mention("ca-file") +
                         " is for a pool with TLS: " + mention("url", "stratum+ssl://HOST:PORT"));
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (servers[i].has_tls) {
            mining::check_ca_file(servers[i].ca_file = files[i]);
        }
    }
}

}  // namespace

OptionGroup server_options() {
    return {
        "Nodes and pools (a login is given once for all, or once for each --url)",
        {{.name = "url",
          .value = takes::url().repeated(),
          .help = "A node's http://HOST:PORT ('bitcoind -regtest' is at http://127.0.0.1:18443), or a "
                  "pool's stratum+tcp://HOST:PORT or stratum+ssl://HOST:PORT. Repeat it for spare servers",
          .short_name = 'o'},
         {.name = "user",
          .value = takes::text().repeated(),
          .help = "The user name at the node or the pool",
          .also_replaces = {"userpass"},
          .short_name = 'u'},
         {.name = "password",
          .value = takes::secret().repeated(),
          .help = "Its password (default: NONCEGRID_PASSWORD)",
          .family = "password",
          .short_name = 'p'},
         {"password-file", takes::file().repeated(), "Read the password from FILE", "password"},
         {.name = "userpass",
          .value = takes::secret().called("U:P").repeated(),
          .help = "The user and the password, with a colon between",
          .family = "password",
          .also_replaces = {"user"},
          .short_name = 'O'},
         {"cookie", takes::file().repeated(),
          "A node's login file, instead of a user and a password: for example ~/.bitcoin/regtest/.cookie"},
         {"ca-file", takes::file().repeated(),
          "For stratum+ssl://, trust these certificates instead of the system's"},
         {"timeout", takes::duration(), "Leave a server that is silent for this long (default 3m)"}}};
}

std::vector<Server> read_servers(const Arguments& arguments) {
    const std::vector<std::string> urls = arguments.all("url");
    if (urls.size() > kMostServers) {
        throw InputError(fmt::format("{}: the limit is {} servers", mention("url"), kMostServers));
    }
    // HOST:PORT alone is a node to cpuminer, and a pool to cgminer. Only a node needs to be told whom to pay.
    const bool has_payout = arguments.has("coinbase-addr") || arguments.has("coinbase-script");
    const auto bare = !has_payout        ? std::optional(Server::Kind::pool)
                      : urls.size() == 1 ? std::optional(Server::Kind::node)
                                         : std::nullopt;
    std::vector<Server> servers;
    for (const std::string& url : urls) {
        const std::string place = urls.size() > 1 ? fmt::format(" number {}", servers.size() + 1) : "";
        servers.push_back(naming(mention("url") + place, [&] { return mining::parse_server(url, bare); }));
        servers.back().timeout = arguments.read("timeout", parse_duration).value_or(servers.back().timeout);
    }
    if (!servers.empty()) {
        read_logins(arguments, servers);
        refuse_one_password_for_both_kinds(arguments, servers);
        read_ca_files(arguments, servers);
    }
    return servers;
}

}  // namespace noncegrid::cli
