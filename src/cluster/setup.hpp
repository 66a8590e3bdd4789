// The files that `cluster init` writes for a cluster of several machines: a server configuration with TLS,
// and credentials for the controller and the workers.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace noncegrid::cluster {

/// Both read a comma-separated list, and throw InputError.
std::vector<std::string> parse_hosts(std::string_view list);
std::vector<std::string> parse_worker_logins(std::string_view list);

/// Writes nats-server.conf, server.crt, server.key, controller.json and LOGIN.json for each worker login into
/// `folder`, all for their owner only. `hosts` are the names by which clients will reach the server.
/// Throws InputError, and writes nothing, if one of the files exists.
void write_setup(const std::filesystem::path& folder, const std::vector<std::string>& hosts,
                 const std::vector<std::string>& worker_logins);

}  // namespace noncegrid::cluster
