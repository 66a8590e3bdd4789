// A TLS identity for a cluster's server.
#pragma once

#include <string>
#include <vector>

namespace noncegrid::cluster {

/// Both in PEM.
struct ServerIdentity {
    std::string certificate;
    std::string key;
};

/// A P-256 certificate for these names and IP addresses, good for ten years. It signs itself and can sign
/// nothing else, so clients trust exactly it, and there is no authority's key to guard.
ServerIdentity make_server_identity(const std::vector<std::string>& hosts);

}  // namespace noncegrid::cluster
