// The `create2` puzzle: the salt that gives an Ethereum contract a chosen address. A factory contract creates
// it, at an address that is a hash of the factory, the salt and the code. docs/ethereum.md has the formulas.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "puzzles/puzzle.hpp"

namespace noncegrid {

/// How a factory turns a salt into an address.
struct Scheme {
    std::string_view name;
    /// The factory is CreateX, which hashes the salt before it uses it.
    bool is_createx;
    /// CREATE3: the factory creates a fixed little contract, the proxy, which then creates the real one. So
    /// the address does not depend on the real one's code.
    bool has_proxy;
    /// In hex; empty if there is none.
    std::string_view default_deployer;
};

/// Throws InputError for an unknown name.
Scheme parse_scheme(std::string_view name);

/// Everything except the salt that decides an address.
struct Deployment {
    Scheme scheme;
    /// The factory's address.
    Bytes deployer;
    /// Empty for a scheme with a proxy.
    Bytes code_hash;
    /// The account that calls the factory; may be empty.
    Bytes caller;
    /// 32 bytes, big-endian; may be empty.
    Bytes chain_id;
};

/// A solution's nonce is the whole salt of 32 bytes, and its index is the number in the salt's last bytes.
Puzzle create2_puzzle(const Deployment& deployment, const Target& target);

/// Invalid, and without a hash, where CreateX would revert. Throws InputError if the salt needs a chain id
/// and there is none.
Judgement verify_salt(const Deployment& deployment, const Target& target, ByteView salt);

/// Which contract and function to call with `salt`, and from which account.
std::string how_to_deploy(const Deployment& deployment, ByteView salt);

/// Warnings that the address may not be the one that the user expects. The first looks at the options alone,
/// and the second at whether this salt fits them.
std::vector<std::string> doubts_about(const Deployment& deployment);
std::vector<std::string> doubts_about(const Deployment& deployment, ByteView salt);

}  // namespace noncegrid
