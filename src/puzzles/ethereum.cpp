#include "puzzles/ethereum.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "verify/verifier.hpp"

namespace noncegrid {
namespace {

/// An artifact may hold the contract's syntax tree, which is as deep as its source.
constexpr int kDeepestArtifact = 1000;
/// The most JSON objects that are kept: far more than any contract's ABI has. The JSON library's filtering
/// parser takes quadratic time in their number.
constexpr std::size_t kMostArtifactParts = 20'000;

Bytes parse_hex_of_size(std::string_view text, std::size_t size) {
    if (const std::size_t digits = hex_digits(text).size(); digits != 2 * size) {
        throw InputError(fmt::format("it must have {} hex digits, not {}", 2 * size, digits));
    }
    return parse_hex(text);
}

bool has_mixed_case(std::string_view digits) {
    return digits.find_first_of("abcdef") != std::string_view::npos &&
           digits.find_first_of("ABCDEF") != std::string_view::npos;
}

/// Keeps only the members that `read_artifact` needs, since the others may run to megabytes.
nlohmann::json parse_artifact(std::string_view text) {
    using Event = nlohmann::json::parse_event_t;
    bool keeping = true;
    std::size_t parts = 0;
    return nlohmann::json::parse(text, [&](int depth, Event event, const nlohmann::json& parsed) {
        if (depth == 1 && event == Event::key) {
            keeping = parsed == "abi" || parsed == "bytecode" || parsed == "linkReferences";
        }
        if (depth > kDeepestArtifact ||
            (keeping && event == Event::object_start && ++parts > kMostArtifactParts)) {
            throw InputError("the artifact's JSON has too many parts, or they are nested too deeply");
        }
        return keeping || depth == 0;
    });
}

/// `references` lists the libraries that are not linked yet: {"src/Math.sol": {"WideMath": […]}}.
void require_linked(const nlohmann::json& references) {
    for (const auto& libraries : references) {
        if (!libraries.empty()) {
            throw InputError(fmt::format(
                "the artifact's library {} is not linked, so the code lacks its address; link it first",
                quote(libraries.begin().key())));
        }
    }
}

void require_no_constructor_arguments(const nlohmann::json& abi) {
    for (const auto& entry : abi) {
        if (entry.value("type", "") == "constructor" && !entry.at("inputs").empty()) {
            throw InputError(
                "the artifact's constructor takes arguments, which are part of the init code; give its "
                "bytecode followed by their ABI encoding, in hex");
        }
    }
}

Bytes read_artifact(std::string_view text) {
    const nlohmann::json artifact = parse_artifact(text);
    // Hardhat's bytecode is a string. Foundry's is an object, which holds that string and the references.
    const nlohmann::json& bytecode = artifact.at("bytecode");
    const nlohmann::json& holder = bytecode.is_object() ? bytecode : artifact;
    const auto& hex = (bytecode.is_object() ? bytecode.at("object") : bytecode).get_ref<const std::string&>();
    if (hex.find("__") != std::string::npos && holder.contains("linkReferences")) {
        require_linked(holder.at("linkReferences"));
    }
    Bytes code = naming("the artifact's bytecode", [&] { return parse_init_code(hex); });
    if (code.empty()) {
        throw InputError("the artifact has no bytecode; it is of an interface or an abstract contract");
    }
    require_no_constructor_arguments(artifact.at("abi"));
    return code;
}

}  // namespace

std::string format_ethereum_address(ByteView address) {
    return "0x" + eip55_digits(address);
}

Bytes parse_ethereum_address(std::string_view text) {
    Bytes address = parse_hex_of_size(text, kAddressBytes);
    // The right spelling is not offered: a mistyped digit would be given a valid checksum.
    if (const auto digits = digits_as_written(text);
        has_mixed_case(digits) && digits != eip55_digits(address)) {
        throw InputError("the address's EIP-55 checksum is wrong, so a digit or a capital is mistyped");
    }
    return address;
}

Bytes parse_ethereum_word(std::string_view text) {
    return parse_hex_of_size(text, kEthereumWordBytes);
}

std::string_view digits_as_written(std::string_view text) {
    const std::size_t count = hex_digits(text, "?").size();
    text = trim(text);
    return text.substr(text.size() - count);
}

Bytes parse_init_code(std::string_view text) {
    // Solidity leaves __$HASH$__, or in old versions __NAME___, where a library's address belongs.
    if (const std::size_t at = text.find("__"); at != std::string_view::npos) {
        throw InputError(fmt::format("{} is the placeholder of a library that is not linked; link it first",
                                     quote(text.substr(at, 2 * kAddressBytes))));
    }
    return parse_hex(text);
}

Bytes parse_init_code_file(std::string_view text) {
    if (trim(text).empty()) {
        throw InputError("the file is empty, as a failed build leaves it; for empty code write 0x");
    }
    if (!trim(text).starts_with('{')) {
        return parse_init_code(text);
    }
    try {
        return read_artifact(text);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view what = error.what();
        throw InputError("it is neither hex nor a Foundry or Hardhat artifact: " +
                         printable(what.substr(what.find(' ') + 1, 200)));
    }
}

}  // namespace noncegrid
