#include "puzzles/create2.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "puzzles/ethereum.hpp"

namespace noncegrid {
namespace {

/// The deterministic deployment proxy, which Foundry uses.
constexpr std::string_view kPlainFactory = "4e59b44847b379578588920ca78fbf26c0b4956c";
constexpr std::string_view kCreateX = "ba5ed099633d3b313e4d5f7bdc1305d3c28ba5ed";
/// ImmutableCreate2Factory, which takes a salt only if it starts with the caller or with zeros.
constexpr std::string_view kImmutableFactory = "0000000000ffe8b47b3e2130213b802212439497";
/// The hash of the CREATE3 proxy's init code, which is the same in Solady and in CreateX.
constexpr std::string_view kProxyCodeHash =
    "21c35dbe1b344a2488cf3321d6ce542f8e9f305544ff09e4993a62319a497c1f";

constexpr std::array<Scheme, 4> kSchemes{{
    {"create2", false, false, kPlainFactory},
    {"create3", false, true, ""},
    {"createx2", true, false, kCreateX},
    {"createx3", true, true, kCreateX},
}};

/// An address is the last 20 bytes of a hash.
constexpr DigestView kAddressView{.offset = kEthereumWordBytes - kAddressBytes, .length = kAddressBytes};

/// How CreateX reads a salt:
///
///     | 20 bytes: the caller, or zeros | 01 for one chain, 00 for all | 11 free bytes |
///
/// If a salt starts in any other way, its address depends on neither the caller nor the chain, and its 21st
/// byte means nothing.
struct SaltFront {
    bool has_caller;
    bool has_zeros;
    std::uint8_t chain_flag;

    SaltFront(const Deployment& deployment, ByteView salt)
        : has_caller(salt.substr(0, kAddressBytes) == deployment.caller),
          has_zeros(salt.find_first_not_of('\0') >= kAddressBytes),
          chain_flag(has_caller || has_zeros ? static_cast<std::uint8_t>(salt[kAddressBytes]) : 0) {}
};

/// What CreateX's function `_guard` hashes in front of the salt: the caller and the chain id, each as 32
/// bytes, and each only if the salt asks for it.
Bytes guard_prefix(const Deployment& deployment, const SaltFront& front) {
    if (front.chain_flag == 1 && deployment.chain_id.empty()) {
        throw InputError(
            "the salt's 21st byte is 01, so CreateX makes its address depend on the chain; give --chain-id");
    }
    return (front.has_caller ? Bytes(kAddressView.offset, '\0') + deployment.caller : Bytes()) +
           (front.chain_flag == 1 ? deployment.chain_id : Bytes());
}

/// The chain of hashes that turns a salt into its address, with no nonce space yet. Only the first 21 bytes
/// of `salt` are read, so the chain serves every salt that starts with them. K is Keccak-256:
///
///     CreateX only   salt    = K(guard's prefix | salt)
///     EIP-1014       address = K(ff | deployer | salt | code hash)
///     CREATE3 only   address = K(d6 94 | address | 01), the RLP of the proxy and its first nonce
Messages hashes_of(const Deployment& deployment, ByteView salt) {
    const Bytes before = '\xff' + deployment.deployer;
    const Bytes after = deployment.scheme.has_proxy ? parse_hex(kProxyCodeHash) : deployment.code_hash;
    Messages messages{.hash = HashKind::keccak256, .prefixes = {before}, .suffix = after};
    if (deployment.scheme.is_createx) {
        messages.prefixes = {guard_prefix(deployment, {deployment, salt})};
        messages.suffix.clear();
        messages.chain.push_back({before, 0, kEthereumWordBytes, after});
    }
    if (deployment.scheme.has_proxy) {
        messages.chain.push_back({"\xd6\x94", kAddressView.offset, kAddressBytes, "\x01"});
    }
    return messages;
}

/// The index counts, big-endian, in the bytes that follow the salt's fixed front. Index 0x1234 gives:
///
///     no caller   00 … 00 12 34
///     a caller    caller | 00 … 00 12 34
///     CreateX     caller or zeros | 00 or 01 | 00 … 00 12 34
NonceSpace salts_of(const Deployment& deployment) {
    Bytes front = deployment.caller;
    if (deployment.scheme.is_createx) {
        front.resize(kAddressBytes);
        front += deployment.chain_id.empty() ? '\0' : '\1';
    }
    std::vector<std::size_t> offsets;
    for (std::size_t offset = kEthereumWordBytes; offset-- > front.size();) {
        offsets.push_back(offset);
    }
    Pattern pattern = numeral_pattern(Alphabet::all_bytes(), kEthereumWordBytes, offsets);
    pattern.blank.replace(0, front.size(), front);
    return NonceSpace(std::move(pattern));
}

Rendering render_salt(const Solution& solution) {
    const std::string digits = to_hex(solution.nonce());
    const std::string salt = "0x" + digits;
    const std::string address = format_ethereum_address(solution.hash().bytes());
    return {salt + '\t' + address,
            {{"salt", salt}, {"address", address}, {"nonce", salt}, {"nonce_hex", digits}}};
}

}  // namespace

Scheme parse_scheme(std::string_view name) {
    const auto* found = std::ranges::find(kSchemes, name, &Scheme::name);
    if (found == kSchemes.end()) {
        throw InputError(quote(name) + " is not create2, create3, createx2 or createx3");
    }
    return *found;
}

Puzzle create2_puzzle(const Deployment& deployment, const Target& target) {
    const NonceSpace salts = salts_of(deployment);
    Messages messages = hashes_of(deployment, salts.nonce(0));
    messages.spaces = {salts};
    return {.job = {std::move(messages), target, kAddressView}, .render = render_salt};
}

Judgement verify_salt(const Deployment& deployment, const Target& target, ByteView salt) {
    const Field salt_field{"salt", "0x" + to_hex(salt)};
    if (const SaltFront front(deployment, salt); deployment.scheme.is_createx && front.chain_flag > 1) {
        Judgement judgement =
            Verdict{{},
                    fmt::format("CreateX would revert with InvalidSalt: after {} the salt's 21st byte must "
                                "be 00 or 01, not {:02x}",
                                front.has_caller ? "the caller" : "20 zero bytes", front.chain_flag)};
        judgement.fields = {salt_field};
        return judgement;
    }
    const Messages messages = hashes_of(deployment, salt);
    Hasher hasher(messages.hash, messages.chain);
    Judgement judgement =
        judge(target, kAddressView.of(hasher.hash(messages.prefixes[0] + Bytes(salt) + messages.suffix)));
    const std::string address = format_ethereum_address(judgement.hash.bytes());
    judgement.fields = {salt_field, {"address", address}};
    if (judgement.valid()) {
        judgement.achievement = address + ", " + target.why_it_wins(judgement.hash);
    }
    return judgement;
}

std::string how_to_deploy(const Deployment& deployment, ByteView salt) {
    const SaltFront front(deployment, salt);
    const std::string factory = format_ethereum_address(deployment.deployer);
    const std::string bound_caller = format_ethereum_address(salt.substr(0, kAddressBytes));
    if (deployment.scheme.is_createx) {
        const auto chain = parse_unbounded("0x0" + to_hex(deployment.chain_id));
        return fmt::format(
            "to deploy, call deployCreate{}(salt, initCode) of CreateX at {}, from {}, on {}",
            deployment.scheme.has_proxy ? 3 : 2, factory,
            front.has_caller  ? bound_caller + " only"
            : front.has_zeros ? "any account"
                              : "any account but " + bound_caller,
            front.chain_flag == 0
                ? "any chain"
                : "chain " + (chain ? to_decimal(*chain) : "0x" + to_hex(deployment.chain_id)) + " only");
    }
    if (!deployment.scheme.has_proxy && to_hex(deployment.deployer) == kPlainFactory) {
        return fmt::format(
            "to deploy, send the salt followed by the init code, with no function selector, to {}, from any "
            "account",
            factory);
    }
    if (!deployment.scheme.has_proxy && to_hex(deployment.deployer) == kImmutableFactory) {
        return fmt::format("to deploy, call safeCreate2(salt, initCode) of {}, from {}", factory,
                           front.has_zeros ? "any account" : bound_caller + " only");
    }
    return fmt::format(
        "to deploy, have the contract at {} run {} with this very salt{}; a factory that hashes the salt "
        "first gives another address",
        factory,
        deployment.scheme.has_proxy ? "Solady's CREATE3.deployDeterministic(initCode, salt)" : "CREATE2",
        front.has_caller ? ", in a call from " + bound_caller : "");
}

std::vector<std::string> doubts_about(const Deployment& deployment) {
    const Scheme& scheme = deployment.scheme;
    const std::string deployer = to_hex(deployment.deployer);
    std::vector<std::string> doubts;
    if (deployer == kCreateX && !scheme.is_createx) {
        doubts.push_back(
            fmt::format("--deployer: this is CreateX, which hashes the salt again; use --scheme createx{}",
                        scheme.has_proxy ? 3 : 2));
    }
    if ((deployer == kPlainFactory || deployer == kImmutableFactory) &&
        (scheme.is_createx || scheme.has_proxy)) {
        doubts.emplace_back("--deployer: this factory does plain CREATE2 only; use --scheme create2");
    }
    if (scheme.is_createx && deployment.caller == Bytes(kAddressBytes, '\0')) {
        doubts.emplace_back(
            "--caller: nobody can call from the zero address; leave it out for a salt that any account may "
            "use");
    }
    return doubts;
}

std::vector<std::string> doubts_about(const Deployment& deployment, ByteView salt) {
    const SaltFront front(deployment, salt);
    std::vector<std::string> doubts;
    if (!deployment.caller.empty() && !front.has_caller) {
        doubts.emplace_back(
            "--caller: the salt does not start with this address, so it is not bound to that caller");
    }
    if (deployment.scheme.is_createx && deployment.caller.empty() && !front.has_zeros) {
        doubts.emplace_back(
            "if the salt starts with the account that calls CreateX, give that as --caller: the address then "
            "differs");
    }
    if (!deployment.chain_id.empty() && front.chain_flag == 0) {
        doubts.emplace_back("--chain-id has no effect: the salt does not ask CreateX to bind it to a chain");
    }
    return doubts;
}

}  // namespace noncegrid
