// Makes the TLS certificate and key for a cluster's server.
#pragma once

#include <string>
#include <vector>

namespace noncegrid::cluster {

/// Both in PEM.
struct ServerIdentity {
    std::string certificate;
    std::string key;
};

/// A P-256 certificate for these names and IP addresses, good for ten years. It is self-signed and can't sign
/// others, so clients trust this one certificate and there is no authority's key to guard.
ServerIdentity make_server_identity(const std::vector<std::string>& hosts);

}  // namespace noncegrid::cluster
