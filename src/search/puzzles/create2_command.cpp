// The options of the `create2` puzzle.
#include <fmt/core.h>

#include <memory>
#include <utility>

#include "base/files.hpp"
#include "base/numbers.hpp"
#include "puzzles/create2.hpp"
#include "puzzles/ethereum.hpp"
#include "search/address_options.hpp"
#include "search/puzzle_command.hpp"
#include "search/target_options.hpp"

namespace noncegrid {
namespace {

/// In bytes, by EIP-3860.
constexpr std::size_t kMostInitCodeOnEthereum = 49'152;

void warn_of_all(const Arguments& arguments, const std::vector<std::string>& doubts) {
    for (const std::string& doubt : doubts) {
        arguments.notify(Severity::warning, doubt);
    }
}

Bytes read_code_hash(const Arguments& arguments) {
    if (arguments.has("init-code-hash")) {
        return arguments
            .read("init-code-hash",
                  [&](const std::string& text) {
                      const bool is_long = hex_digits(text).size() > 2 * kEthereumWordBytes;
                      return arguments.doubting("init-code-hash",
                                                is_long ? "for the code itself use --init-code" : "",
                                                [&] { return parse_ethereum_word(text); });
                  })
            .value();
    }
    const auto from_file = arguments.read("init-code-file", [](const std::string& path) {
        const std::string text = read_text_file(path, kMaxInitCodeFileBytes);
        return naming(file_name(path), [&] { return parse_init_code_file(text); });
    });
    const auto code = from_file ? from_file : arguments.read("init-code", parse_init_code);
    if (!code) {
        throw InputError(
            "the contract's code is required: --init-code, --init-code-file or --init-code-hash");
    }
    const std::string option = from_file ? "--init-code-file: " : "--init-code: ";
    if (code->size() == kEthereumWordBytes) {
        arguments.notify(
            Severity::warning,
            option + "these 32 bytes look like a hash; if they are the code's hash, use --init-code-hash");
    } else if (code->size() > kMostInitCodeOnEthereum) {
        arguments.notify(Severity::warning,
                         fmt::format("{}the code has {} bytes, but EIP-3860 allows only {}", option,
                                     code->size(), kMostInitCodeOnEthereum));
    } else if (code->empty() && from_file) {
        arguments.notify(Severity::warning,
                         option + "the file holds no code, so the contract would be empty");
    }
    return Bytes(openssl_hash(HashKind::keccak256, *code).bytes());
}

Bytes parse_chain_id(const std::string& text) {
    const auto id = parse_big_endian(text, kEthereumWordBytes);
    if (!id || id->find_first_not_of('\0') == Bytes::npos) {
        throw InputError("a chain id is from 1 to 2^256-1; leave it out for the same address on every chain");
    }
    return *id;
}

Deployment read_deployment(const Arguments& arguments) {
    const Scheme scheme = arguments.read("scheme", parse_scheme).value_or(parse_scheme("create2"));
    const std::vector<std::string> code_options{"init-code", "init-code-file", "init-code-hash"};
    arguments.allow_one_of(code_options);
    for (const std::string& option : code_options) {
        if (scheme.has_proxy && arguments.has(option)) {
            throw InputError(
                fmt::format("--{}: --scheme {} takes no code, since its address does not depend on it",
                            option, scheme.name));
        }
    }
    if (!scheme.is_createx && arguments.has("chain-id")) {
        throw InputError("--chain-id is only for --scheme createx2 and createx3");
    }
    if (scheme.default_deployer.empty() && !arguments.has("deployer")) {
        throw InputError(fmt::format("--deployer is required for --scheme {}", scheme.name));
    }
    return {
        .scheme = scheme,
        .deployer =
            arguments.read("deployer", parse_ethereum_address).value_or(parse_hex(scheme.default_deployer)),
        .code_hash = scheme.has_proxy ? Bytes() : read_code_hash(arguments),
        .caller = arguments.read("caller", parse_ethereum_address).value_or(""),
        .chain_id = arguments.read("chain-id", parse_chain_id).value_or("")};
}

Puzzle make_create2(const Arguments& arguments, const std::string& /*memo*/) {
    const std::optional<Target> target = read_address_target(arguments);
    if (!target) {
        throw InputError(
            "a target is required, such as --starts-with c0ffee, --zero-bits 24 or --hook-flags 0x80");
    }
    const Deployment deployment = read_deployment(arguments);
    warn_of_all(arguments, doubts_about(deployment));
    const Scheme& scheme = deployment.scheme;
    if (scheme.is_createx && scheme.has_proxy && deployment.caller.empty() && !arguments.is_trial) {
        arguments.notify(
            Severity::warning,
            "without --caller, anyone who sees a salt of createx3 can put other code at its address");
    }
    Puzzle puzzle = create2_puzzle(deployment, *target);
    // Says once how to deploy. The best miss is rendered too, for the progress, so check that this salt wins.
    puzzle.render = [deployment, target = *target, render = puzzle.render, notify = arguments.notify,
                     told = std::make_shared<bool>()](const Solution& solution) {
        if (!*told && judge(target, solution.hash()).valid()) {
            *told = true;
            notify(Severity::info, how_to_deploy(deployment, solution.nonce()));
        }
        return render(solution);
    };
    return puzzle;
}

/// The options of `verify`, read once for any number of salts.
class SaltJudge {
public:
    explicit SaltJudge(const Arguments& arguments)
        : arguments_(arguments),
          target_(read_address_target(arguments).value_or(Target::leading_zeros(kAddressBytes, 0))),
          deployment_(read_deployment(arguments)) {
        warn_of_all(arguments, doubts_about(deployment_));
    }

    Judgement of_salt(ByteView salt) const {
        Judgement judgement = verify_salt(deployment_, target_, salt);
        warn_of_all(arguments_, doubts_about(deployment_, salt));
        return judgement;
    }

    /// A salt, and perhaps a tab and its address.
    Judgement operator()(std::string_view line) const {
        line = trim(line);
        const std::string_view salt = line.substr(0, line.find('\t'));
        const std::string_view claimed = trim(line.substr(salt.size()));
        Judgement judgement = of_salt(naming("the salt", [&] { return parse_ethereum_word(salt); }));
        const bool has_address = judgement.hash.size() > 0;
        if (has_address && !claimed.empty() && naming("the line's last field", [&] {
                                                   return parse_ethereum_address(claimed);
                                               }) != judgement.hash.bytes()) {
            judgement.reason = "the line claims another address, " + quote(claimed);
        }
        return judgement;
    }

    const Deployment& deployment() const { return deployment_; }

private:
    Arguments arguments_;
    Target target_;
    Deployment deployment_;
};

Judgement verify_create2(const Arguments& arguments) {
    arguments.require("salt");
    const Bytes salt = arguments.read("salt", parse_ethereum_word).value();
    const SaltJudge salt_judge(arguments);
    Judgement judgement = salt_judge.of_salt(salt);
    if (judgement.valid()) {
        arguments.notify(Severity::info, how_to_deploy(salt_judge.deployment(), salt));
    }
    return judgement;
}

LineJudge salt_line_judge(const Arguments& arguments) {
    arguments.allow_one_of({"each", "salt"});
    return SaltJudge(arguments);
}

}  // namespace

PuzzleCommand create2_command() {
    const OptionGroup deployment{
        "Deployment (the address depends on these and on the salt)",
        {{"scheme", "NAME",
          "How the factory makes the address (the last two are CreateX's): create2 (the default), create3, "
          "createx2 or createx3"},
         {"deployer", "ADDRESS",
          "The factory contract that creates yours, not your own account (default: the one that Foundry "
          "uses, or CreateX for its schemes; create3 has none)"},
         {"caller", "ADDRESS",
          "The account that will call the factory. The salt then starts with it, as some factories demand"},
         {"chain-id", "N", "For CreateX: the salt gives the address on this chain only"},
         {"init-code", "HEX",
          "The contract's creation code, followed by its constructor's ABI-encoded arguments", "init-code"},
         {"init-code-file", "FILE",
          "The init code from a file: hex, or the JSON that Foundry or Hardhat writes for a contract without "
          "constructor arguments",
          "init-code"},
         {"init-code-hash", "HEX", "The init code's Keccak-256 hash, in place of the code", "init-code"}}};
    return {.name = "create2",
            .summary = "The salt that gives an Ethereum contract or hook a chosen address",
            .groups = {deployment, address_targets(search_target_options())},
            .example = "--init-code 0x60016000f3 --starts-with c0de",
            .make = make_create2,
            .verify_groups = {deployment,
                              {"Salt", {{"salt", "HEX", "The salt to check: all 64 hex digits"}}},
                              address_targets(target_options())},
            .verify_example = "--init-code 0x60016000f3 --salt 0x" + std::string(2 * kEthereumWordBytes, '0'),
            .verify = verify_create2,
            .make_line_judge = salt_line_judge};
}

}  // namespace noncegrid
