// Safe wallets. A wallet is a small contract, a proxy, that hands every call to the shared code of its
// singleton. The factory creates it and at once sends it the initializer, the call that sets its owners.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace noncegrid {

// The addresses are the canonical ones of Safe's repository safe-deployments. Each code hash is that of
// SafeProxy's creation code, from the package safe-smart-account, followed by the singleton's address.
inline constexpr std::string_view kSafeRelease = "1.5.0";
inline constexpr std::string_view kSafeFallbackHandler = "3efcbb83a4a7afcb4f68d501e2c2203a38be77f4";

struct SafeSingleton {
    std::string_view name;
    std::string_view address;
    std::string_view proxy_code_hash;
};

inline constexpr SafeSingleton kSafeSingletons[] = {
    {"safe", "ff51a5898e281db6dfc7855790607438df2ca44b",
     "9dd695a8d96e2c0f6ede304e13cc2efe754fa353b7389a23340c9317113bc975"},
    {"safe-l2", "edd160febbd92e350d4d398fb636302fccd67c7e",
     "c00f8ed2d8e1bacf9a81836a956d9be01fbb50416bce76c09d18859e6bb6d223"},
};

/// Throws InputError for an unknown name.
SafeSingleton parse_safe_singleton(std::string_view name);

/// Whether this is the proxy's init code of kSafeRelease, with any singleton.
bool is_safe_proxy_code(ByteView code);

/// Reads addresses with commas. Throws InputError for a list that Safe would refuse.
std::vector<Bytes> parse_safe_owners(std::string_view text);

/// The call of `setup` for a wallet without modules, which pays nobody for its creation.
Bytes safe_initializer(const std::vector<Bytes>& owners, std::size_t threshold, ByteView fallback_handler);

/// The call of the factory's `createProxyWithNonce`.
Bytes safe_creation_call(ByteView singleton, ByteView initializer, ByteView salt);

}  // namespace noncegrid
