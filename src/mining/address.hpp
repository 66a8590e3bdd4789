// Bitcoin addresses: Base58Check, bech32 (BIP 173) and bech32m (BIP 350).
#pragma once

#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace noncegrid::mining {

struct Address {
    /// The output script that pays to it.
    Bytes script;
    /// The networks on which it is valid, named as a node's getblockchaininfo names them: "main", "regtest".
    std::vector<std::string> networks;
};

/// Throws InputError for a bad checksum, and for the address of another coin.
Address parse_address(std::string_view text);

}  // namespace noncegrid::mining
