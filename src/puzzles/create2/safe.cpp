#include "puzzles/create2/safe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "puzzles/create2/ethereum.hpp"

namespace noncegrid {
namespace {

/// Each owner costs over 20,000 gas, so many more would not fit a transaction.
constexpr std::size_t kMostSafeOwners = 500;

Bytes selector_of(std::string_view function) {
    return ethereum_hash(function).substr(0, 4);
}

/// Says where a value of any length starts: after so many words of a call's arguments.
Bytes abi_offset(std::size_t words) {
    return abi_word(words * kEthereumWordBytes);
}

}  // namespace

SafeSingleton parse_safe_singleton(std::string_view name) {
    const auto* found = std::ranges::find(kSafeSingletons, trim(name), &SafeSingleton::name);
    if (found == std::end(kSafeSingletons)) {
        throw InputError(fmt::format(
            "{} is not safe or safe-l2; for another, give the proxy's code, and its address as {}",
            quote(name), mention("constructor-args")));
    }
    return *found;
}

bool is_safe_proxy_code(ByteView code) {
    const SafeSingleton& known = kSafeSingletons[0];
    const Bytes creation(code.substr(0, code.size() - std::min(code.size(), kEthereumWordBytes)));
    return to_hex(ethereum_hash(creation + abi_word(parse_hex(known.address)))) == known.proxy_code_hash;
}

std::vector<Bytes> parse_safe_owners(std::string_view text) {
    std::vector<Bytes> owners;
    for (const std::string& item : split_list(text)) {
        Bytes owner = naming(quote(item), [&] { return parse_ethereum_address(item); });
        // Safe keeps its owners in a linked list, whose ends it marks with the addresses 0 and 1.
        if (abi_word(owner) <= abi_word(1)) {
            throw InputError("Safe refuses " + format_ethereum_address(owner) + " as an owner");
        }
        if (std::ranges::find(owners, owner) != owners.end()) {
            throw InputError(format_ethereum_address(owner) + " is named twice");
        }
        if (owners.size() == kMostSafeOwners) {
            throw InputError(fmt::format("the limit is {} owners", kMostSafeOwners));
        }
        owners.push_back(std::move(owner));
    }
    return owners;
}

Bytes safe_initializer(const std::vector<Bytes>& owners, std::size_t threshold, ByteView fallback_handler) {
    constexpr std::size_t parameters = 8;
    const Bytes none(kEthereumWordBytes, '\0');
    // setup(owners, threshold, to, data, fallbackHandler, paymentToken, payment, paymentReceiver)
    Bytes call = selector_of("setup(address[],uint256,address,bytes,address,address,uint256,address)") +
                 abi_offset(parameters) + abi_word(threshold) + none +
                 abi_offset(parameters + 1 + owners.size()) + abi_word(fallback_handler) + none + none +
                 none + abi_word(owners.size());
    for (const Bytes& owner : owners) {
        call += abi_word(owner);
    }
    // The length of `data`.
    return call + none;
}

Bytes safe_creation_call(ByteView singleton, ByteView initializer, ByteView salt) {
    const std::size_t padding = (0 - initializer.size()) % kEthereumWordBytes;
    return selector_of("createProxyWithNonce(address,bytes,uint256)") + abi_word(singleton) + abi_offset(3) +
           Bytes(salt) + abi_word(initializer.size()) + Bytes(initializer) + Bytes(padding, '\0');
}

}  // namespace noncegrid
