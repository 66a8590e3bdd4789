#include "tools/cli/cluster_options.hpp"

#include <cstdlib>

#include "base/files.hpp"

namespace noncegrid::cli {
namespace {

constexpr const char* kCredentialsVariable = "NONCEGRID_CREDENTIALS";

cluster::Credentials read_credentials_file(const std::string& path) {
    // This is the credentials' JSON, given in place of a file's name. The usual error would quote it,
    // password and all.
    if (trim(path).starts_with('{')) {
        throw InputError(std::string("give a file's name; the content itself can go in ") +
                         kCredentialsVariable);
    }
    const std::string text = read_text_file(path, cluster::kMaxCredentialsBytes);
    return naming(printable(path), [&] { return cluster::parse_credentials(text); });
}

cluster::Credentials read_credentials(const Arguments& arguments) {
    if (auto credentials = arguments.read("credentials", read_credentials_file)) {
        return std::move(*credentials);
    }
    const char* text = std::getenv(kCredentialsVariable);
    if (text == nullptr || *text == '\0') {
        return {};
    }
    return naming(kCredentialsVariable, [&] { return cluster::parse_credentials(text); });
}

}  // namespace

OptionGroup cluster_options() {
    return {"Cluster",
            {{"nats", "URL",
              "The NATS message server that links a search to its workers: nats://HOST[:PORT] or "
              "tls://HOST[:PORT]"},
             {"credentials", "FILE",
              "A login from 'noncegrid cluster init' (or its content in NONCEGRID_CREDENTIALS)"},
             {"insecure", "", "Allow a server on another machine without TLS or a login"}}};
}

std::optional<cluster::Endpoint> read_endpoint(const Arguments& arguments) {
    const auto url = arguments.read("nats", cluster::parse_server_url);
    if (!url) {
        if (arguments.has("credentials") || arguments.has("insecure")) {
            throw InputError("--credentials and --insecure are for a cluster, and need --nats URL");
        }
        return std::nullopt;
    }
    const cluster::Credentials credentials = read_credentials(arguments);
    return naming("--nats", [&] { return cluster::Endpoint(*url, credentials, arguments.has("insecure")); });
}

}  // namespace noncegrid::cli
