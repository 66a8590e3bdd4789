#include "puzzles/create2/init_code.hpp"

#include <fmt/ranges.h>

#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/numbers.hpp"
#include "puzzles/create2/ethereum.hpp"
#include "puzzles/create2/schemes.hpp"

namespace noncegrid {
namespace {

/// An artifact may hold the contract's syntax tree, which is as deep as its source.
constexpr int kDeepestArtifact = 1000;

/// The chain that `code` was built for, if that is one with another formula for addresses; or else empty.
std::string_view foreign_chain_of(ByteView code) {
    // ZKsync's code is an odd number of words. Its first byte is zero, which on Ethereum would stop at once.
    if (code.size() % (2 * kEthereumWordBytes) == kEthereumWordBytes && code[0] == '\0') {
        return "ZKsync Era";
    }
    if (code.starts_with(ByteView("PVM\0", 4))) {
        return "PolkaVM";
    }
    // TRON's compiler names the chain in the data that it appends.
    return code.find(
               "\xa2"
               "dtronX") != ByteView::npos
               ? "TRON"
               : "";
}

/// Deployed Solidity code first looks for a function's selector (PUSH1 4, CALLDATASIZE, LT). Creation code
/// copies the deployed code (CODECOPY, which is 0x39) before that.
bool is_deployed_code(ByteView code) {
    const std::size_t dispatch = code.substr(0, kEthereumWordBytes).find("\x60\x04\x36\x10");
    return dispatch != ByteView::npos && code.find('\x39') > dispatch;
}

void refuse_what_is_not_creation_code(ByteView code) {
    const auto mistake = [&](const std::string& cause) {
        return InputError(cause + "; if this really is the init code, give " +
                          mention("init-code-hash", "0x" + to_hex(ethereum_hash(code))));
    };
    if (code.size() == kEthereumWordBytes) {
        throw mistake("these 32 bytes look like a hash, which belongs in " + mention("init-code-hash"));
    }
    if (code.size() == kAddressBytes) {
        throw mistake("these 20 bytes look like an address, not like a contract's code");
    }
    if (const std::string_view chain = foreign_chain_of(code); !chain.empty()) {
        throw InputError(fmt::format(
            "this code was built for {}, which derives addresses in another way than Ethereum", chain));
    }
    if (is_deployed_code(code)) {
        throw mistake(
            "this is a contract's deployed code (deployedBytecode), but the address comes from its creation "
            "code (bytecode)");
    }
}

/// Keeps only the members that `read_artifact` needs, since the others may run to megabytes.
Json parse_artifact(std::string_view text) {
    bool keeping = true;
    const auto keep = [&](int depth, Json::parse_event_t event, const Json& parsed) {
        if (depth == 1 && event == Json::parse_event_t::key) {
            keeping = parsed == "abi" || parsed == "bytecode" || parsed == "linkReferences";
        }
        return keeping || depth == 0;
    };
    return naming("it is neither hex nor a Foundry or Hardhat artifact",
                  [&] { return parse_json(text, keep, kDeepestArtifact); });
}

/// `references` lists the libraries that are not linked yet: {"src/Math.sol": {"WideMath": […]}}.
void require_linked(const Json& references) {
    for (const auto& libraries : references) {
        if (!libraries.empty()) {
            throw InputError(fmt::format(
                "the artifact's library {} is not linked, so the code lacks its address; link it first",
                quote(libraries.begin().key())));
        }
    }
}

/// The encoding of a list of an ABI's parameters. A value of any length takes a word that says where it is,
/// and then at least a word that holds its length.
Constructor encoding_of(const Json& parameters) {
    constexpr double word = kEthereumWordBytes;
    Constructor all;
    std::vector<std::string> types;
    for (const Json& parameter : parameters) {
        const auto& type = parameter.at("type").get_ref<const std::string&>();
        const std::string element = type.substr(0, type.find('['));
        Constructor one = element == "tuple"
                              ? encoding_of(parameter.at("components"))
                              : Constructor{element, word, element == "bytes" || element == "string"};
        for (std::size_t open = type.find('['); open != std::string::npos; open = type.find('[', open + 1)) {
            const std::string count = type.substr(open + 1, type.find(']', open) - open - 1);
            one.bytes = count.empty() ? word
                                      : static_cast<double>(parse_index(count)) *
                                            (one.bytes + (one.may_be_longer ? word : 0));
            one.may_be_longer = one.may_be_longer || count.empty();
        }
        types.push_back(one.signature + type.substr(element.size()));
        all.bytes += one.bytes + (one.may_be_longer ? word : 0);
        all.may_be_longer = all.may_be_longer || one.may_be_longer;
    }
    all.signature = fmt::format("({})", fmt::join(types, ","));
    return all;
}

Constructor constructor_in(const Json& abi) {
    for (const auto& entry : abi) {
        if (entry.value("type", "") == "constructor") {
            Constructor constructor = naming("its ABI", [&] { return encoding_of(entry.at("inputs")); });
            constructor.signature = "constructor" + printable(constructor.signature.substr(0, 400));
            return constructor;
        }
    }
    return {};
}

CreationCode read_artifact(std::string_view text) {
    const Json artifact = parse_artifact(text);
    // Hardhat's bytecode is a string. Foundry's is an object, which holds that string and the references.
    const Json& bytecode = artifact.at("bytecode");
    const Json& holder = bytecode.is_object() ? bytecode : artifact;
    const auto& hex = (bytecode.is_object() ? bytecode.at("object") : bytecode).get_ref<const std::string&>();
    if (hex.find("__") != std::string::npos && holder.contains("linkReferences")) {
        require_linked(holder.at("linkReferences"));
    }
    CreationCode code = naming("the artifact's bytecode", [&] { return parse_creation_code(hex); });
    code.constructor = constructor_in(artifact.at("abi"));
    return code;
}

}  // namespace

Bytes CreationCode::with_arguments(ByteView arguments) const {
    const auto size = static_cast<double>(arguments.size());
    if (constructor &&
        (constructor->may_be_longer ? size < constructor->bytes : size != constructor->bytes)) {
        throw InputError(fmt::format("the artifact's {} takes {}{} bytes of arguments, not {}{}",
                                     constructor->signature, constructor->may_be_longer ? "at least " : "",
                                     constructor->bytes, arguments.size(),
                                     constructor->bytes > 0 ? "; 'cast abi-encode' makes them" : ""));
    }
    if ((constructor || is_solidity()) && arguments.size() % kEthereumWordBytes != 0) {
        throw InputError(
            fmt::format("a constructor's arguments are whole words of 32 bytes, as 'cast abi-encode' makes "
                        "them, but these "
                        "have {} bytes",
                        arguments.size()));
    }
    return bytes + Bytes(arguments);
}

CreationCode parse_creation_code(std::string_view text) {
    // Solidity leaves __$HASH$__, or in old versions __NAME___, where a library's address belongs.
    if (const std::size_t at = text.find("__"); at != std::string_view::npos) {
        throw InputError(fmt::format("{} is the placeholder of a library that is not linked; link it first",
                                     quote(text.substr(at, 2 * kAddressBytes))));
    }
    CreationCode code{parse_hex(text)};
    refuse_what_is_not_creation_code(code.bytes);
    return code;
}

CreationCode parse_creation_code_file(std::string_view text) {
    try {
        CreationCode code = trim(text).starts_with('{') ? read_artifact(text) : parse_creation_code(text);
        if (code.bytes.empty()) {
            throw InputError(
                "it holds no code, as happens after a failed build, or for an interface or an abstract "
                "contract; for empty code give " +
                mention("init-code", "0x"));
        }
        return code;
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw InputError("it is neither hex nor a Foundry or Hardhat artifact: " +
                         printable(what.substr(what.find(' ') + 1, 200)));
    }
}

Bytes parse_init_code_hash(std::string_view text) {
    if (const std::size_t digits = hex_digits(text).size(); digits > 2 * kEthereumWordBytes) {
        throw InputError(fmt::format("it must have 64 hex digits, not {}; for the code itself use {}", digits,
                                     mention("init-code")));
    }
    Bytes hash = parse_ethereum_word(text);
    if (hash == ethereum_hash("")) {
        throw InputError("this is the hash of no bytes at all; for empty code give " +
                         mention("init-code", "0x"));
    }
    if (to_hex(hash) == kProxyCodeHash) {
        throw InputError(
            "this is the hash of CREATE3's proxy, so the address would be the proxy's and not your "
            "contract's; "
            "choose a CREATE3 " +
            mention("scheme") + ", and give no code");
    }
    // ZKsync's hashes start with 01 00 and the code's odd number of words, which is seldom above 0x1000.
    if (to_hex(hash).starts_with("01000") && (hash[3] & 1) != 0) {
        throw InputError(
            "this looks like a code hash of ZKsync Era, which derives addresses in another way than "
            "Ethereum; "
            "if it is a Keccak-256 hash, give the code itself with " +
            mention("init-code"));
    }
    return hash;
}

}  // namespace noncegrid
