#include "puzzles/create2/deployment_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/numbers.hpp"
#include "puzzles/create2/ethereum.hpp"
#include "puzzles/create2/init_code.hpp"
#include "puzzles/create2/safe.hpp"

namespace noncegrid {
namespace {

/// In bytes, by EIP-3860. Some chains allow more.
constexpr std::size_t kMostInitCodeOnEthereum = 49'152;

/// The name of the first of the group's options that was given; empty if none was.
std::string first_given(const Arguments& arguments, const OptionGroup& group) {
    const auto found =
        std::ranges::find_if(group.options, [&](const Option& option) { return arguments.has(option.name); });
    return found == group.options.end() ? "" : found->name;
}

bool has_code(const Arguments& arguments) {
    return !first_given(arguments, init_code_options()).empty();
}

Scheme read_scheme(const Arguments& arguments, const std::vector<KnownFactory>& factory, bool is_search) {
    const std::optional<Scheme> given = arguments.read("scheme", parse_scheme);
    if (factory.empty()) {
        return given.value_or(
            parse_scheme(first_given(arguments, safe_options()).empty() ? "create2" : "safe"));
    }
    const std::string subject = fmt::format("{}: this is {}, ", mention("deployer"), factory[0].name);
    if (factory[0].scheme.empty()) {
        throw InputError(subject + "which derives addresses in another way than Ethereum");
    }
    // Of a factory's two schemes, the first takes code.
    const Scheme own = parse_scheme((has_code(arguments) ? factory.front() : factory.back()).scheme);
    if (given && std::ranges::find(factory, given->name, &KnownFactory::scheme) == factory.end()) {
        const std::string doubt = fmt::format("{}which does not deploy by {}; its scheme is {}", subject,
                                              given->name, mention("scheme", own.name));
        if (is_search) {
            throw InputError(doubt);
        }
        arguments.notify(Severity::warning, doubt);
    }
    return given.value_or(own);
}

void refuse_options_of_other_schemes(const Arguments& arguments, const Scheme& scheme) {
    const auto refuse = [&](const std::string& option, std::string_view cause) {
        if (arguments.has(option)) {
            throw InputError(fmt::format("{}: the scheme {} {}", mention(option), scheme.name, cause));
        }
    };
    if (scheme.has_proxy) {
        refuse(first_given(arguments, init_code_options()),
               "takes no code, since its address does not depend on it");
    }
    if (scheme.guard != Guard::createx) {
        refuse("chain-id", "takes no chain id; only createx2 and createx3 do");
    }
    if (scheme.guard == Guard::initializer) {
        refuse("caller", "gives the same address to any caller; name the wallet's " + mention("owners"));
    } else {
        refuse(first_given(arguments, safe_options()),
               "makes no Safe wallet; use " + mention("scheme", "safe"));
    }
}

Bytes parse_caller(const std::string& text) {
    Bytes caller = trim(text) == "anyone" ? Bytes() : parse_ethereum_address(text);
    if (const auto factory = known_factories_at(caller); !factory.empty()) {
        throw InputError(
            fmt::format("this is {}, which belongs in {}; the caller is the account that calls it",
                        factory[0].name, mention("deployer")));
    }
    return caller;
}

void require_sound_caller(const Arguments& arguments, const Deployment& deployment, bool is_search) {
    const Scheme& scheme = deployment.scheme;
    const std::string anyone = mention("caller", "anyone");
    // Without a guard, a caller of zeros only says how the salt starts.
    const bool is_zero = deployment.caller == Bytes(kAddressBytes, '\0');
    if (deployment.caller == deployment.deployer && !is_zero) {
        throw InputError(fmt::format(
            "{0} and {1} are the same; {0} is the factory contract, and {1} the account that calls it",
            mention("deployer"), mention("caller")));
    }
    if (scheme.guard != Guard::none && is_zero) {
        throw InputError(mention("caller") + ": nobody can call from the zero address" +
                         (scheme.guard == Guard::createx ? "; for any account, give " + anyone : ""));
    }
    if (scheme.guard == Guard::caller && deployment.caller.empty()) {
        throw InputError(
            fmt::format("{} must be the address that will call the factory, since {} hashes it "
                        "into the salt",
                        mention("caller"), scheme.name));
    }
    if (scheme.guard == Guard::createx && scheme.has_proxy && is_search && !arguments.is_trial &&
        !arguments.has("caller")) {
        throw InputError(fmt::format(
            "{} is required for createx3: give the account that will call CreateX, or else anybody can put "
            "other code at the address on another chain; to allow that, give {}",
            mention("caller"), anyone));
    }
}

Bytes parse_chain_id(const std::string& text) {
    const auto id = parse_big_endian(text, kEthereumWordBytes);
    if (!id || id->find_first_not_of('\0') == Bytes::npos) {
        throw InputError("a chain id is from 1 to 2^256-1; leave it out for the same address on every chain");
    }
    return *id;
}

/// Sets the code's hash and, for a Safe, the singleton that the code ends with. Returns the code, if that was
/// given.
Bytes read_code(const Arguments& arguments, Deployment& deployment) {
    arguments.allow_one_of({"init-code", "init-code-file", "init-code-hash"});
    if (arguments.has("init-code-hash") && arguments.has("constructor-args")) {
        throw InputError(fmt::format("{} can't be appended to a hash; give the code, or let {} cover both",
                                     mention("constructor-args"), mention("init-code-hash")));
    }
    if (const auto hash = arguments.read("init-code-hash", parse_init_code_hash)) {
        deployment.code_hash = *hash;
        return {};
    }
    const auto from_file = arguments.read("init-code-file", [](const std::string& path) {
        const std::string text = read_text_file(path, kMaxInitCodeFileBytes);
        return naming(file_name(path), [&] { return parse_creation_code_file(text); });
    });
    const auto creation = from_file ? from_file : arguments.read("init-code", parse_creation_code);
    if (!creation) {
        throw InputError(fmt::format("the contract's code is required: {}, {} or {}", mention("init-code"),
                                     mention("init-code-file"), mention("init-code-hash")));
    }
    const Bytes given = arguments.read("constructor-args", parse_hex).value_or("");
    Bytes code = naming(mention("constructor-args"), [&] { return creation->with_arguments(given); });
    if (code.size() > kMostInitCodeOnEthereum) {
        arguments.notify(Severity::warning,
                         fmt::format("the init code has {} bytes, but on Ethereum EIP-3860 allows only {}",
                                     code.size(), kMostInitCodeOnEthereum));
    }
    deployment.code_hash = ethereum_hash(code);
    if (deployment.scheme.guard == Guard::initializer) {
        const Bytes last = code.substr(code.size() - std::min(code.size(), kAddressBytes));
        if (code.ends_with(abi_word(last))) {
            deployment.singleton = last;
        } else if (creation->is_solidity()) {
            throw InputError(mention("constructor-args") +
                             ": a Safe proxy's code is followed by its singleton's address, as 32 bytes");
        }
    }
    return code;
}

Bytes read_initializer(const Arguments& arguments) {
    for (const char* part : {"owners", "threshold", "fallback-handler"}) {
        arguments.allow_one_of({"initializer", part});
    }
    if (const auto initializer = arguments.read("initializer", parse_hex)) {
        if (initializer->size() < 4 + kEthereumWordBytes) {
            throw InputError(mention("initializer") +
                             ": this is too short for a call of setup; give the whole call, not its hash");
        }
        return *initializer;
    }
    const auto owners = arguments.read("owners", parse_safe_owners);
    if (!owners) {
        throw InputError(fmt::format("a Safe needs {} and {}, or {}", mention("owners"), mention("threshold"),
                                     mention("initializer")));
    }
    if (owners->size() > 1) {
        arguments.require("threshold");
    }
    return safe_initializer(
        *owners, arguments.number("threshold", 1, owners->size()).value_or(1),
        arguments.read("fallback-handler", parse_ethereum_address).value_or(parse_hex(kSafeFallbackHandler)));
}

void read_safe(const Arguments& arguments, Deployment& deployment) {
    deployment.initializer = read_initializer(arguments);
    const auto factory = known_factories_at(deployment.deployer);
    const bool takes_defaults =
        !has_code(arguments) || (arguments.has("owners") && !arguments.has("fallback-handler"));
    const bool is_current_factory = deployment.deployer == default_deployer(deployment.scheme);
    if (takes_defaults && !factory.empty() && !is_current_factory) {
        throw InputError(fmt::format(
            "{}: this is {}, but the defaults are those of Safe {}; give its proxy's code, and {} or {}",
            mention("deployer"), factory[0].name, kSafeRelease, mention("fallback-handler"),
            mention("initializer")));
    }
    const std::string code_option = first_given(arguments, init_code_options());
    bool is_current_code = false;
    if (has_code(arguments)) {
        arguments.allow_one_of({"singleton", code_option});
        is_current_code = is_safe_proxy_code(read_code(arguments, deployment));
    } else {
        deployment.code_hash = parse_hex(
            arguments.read("singleton", parse_safe_singleton).value_or(kSafeSingletons[0]).proxy_code_hash);
    }
    for (const SafeSingleton& known : kSafeSingletons) {
        if (to_hex(deployment.code_hash) == known.proxy_code_hash) {
            deployment.singleton = parse_hex(known.address);
            is_current_code = true;
        }
    }
    // A Safe factory has its proxy's code built in.
    if (!factory.empty() && is_current_code != is_current_factory) {
        throw InputError(
            fmt::format("{}: this is not known as the code that {} deploys; give that code itself, or its "
                        "own factory as {}",
                        mention(code_option), factory[0].name, mention("deployer")));
    }
}

}  // namespace

OptionGroup factory_options() {
    return {"Factory (the contract that creates yours)",
            {{"scheme", takes::one_of(scheme_names()),
              "How the factory makes the address; a well-known " + mention("deployer") + " brings its own"},
             {.name = "deployer",
              .value = takes::hex().called("ADDRESS"),
              .help = "The factory's address, not your own account (default: the one that Foundry uses, or "
                      "the scheme's usual one; create3 has none)",
              .short_name = 'd'},
             {"caller", takes::hex().called("ADDRESS"),
              "The account that will call the factory, or 'anyone'. createx3 and create3-factory need it"},
             {"chain-id", takes::number(), "For CreateX: the salt gives the address on this chain only"}}};
}

OptionGroup init_code_options() {
    return {
        "Init code (what the factory deploys; no kind of CREATE3 takes it)",
        {{.name = "init-code",
          .value = takes::hex(),
          .help = "The contract's creation code",
          .family = "init-code",
          .short_name = 'i'},
         {"init-code-file", takes::file(),
          "The creation code from a file: hex, or the JSON artifact that Foundry or Hardhat writes",
          "init-code"},
         {"init-code-hash",
          takes::hex(),
          "The Keccak-256 hash of the creation code and the constructor's arguments, in place of both",
          "init-code",
          {"constructor-args"}},
         {"constructor-args", takes::hex(),
          "The constructor's arguments, as 'cast abi-encode' prints them. They are appended to the code"}}};
}

OptionGroup safe_options() {
    return {fmt::format("Safe wallet (the defaults are those of Safe {})", kSafeRelease),
            {{"owners",
              takes::hex().called("ADDRESS").joined_by(","),
              "The wallet's owners, with commas. Their order changes the address",
              "",
              {"initializer"}},
             {"threshold", takes::number(), "How many of them must sign"},
             {"fallback-handler", takes::hex().called("ADDRESS"),
              "The contract that answers calls which the wallet itself does not know"},
             {"initializer",
              takes::hex(),
              "The whole call of setup, in place of those three",
              "",
              {"owners", "threshold", "fallback-handler"}},
             {"singleton", takes::one_of({"safe", "safe-l2"}),
              "The shared code that the wallet runs (safe-l2 also logs each transaction)"}}};
}

Deployment read_deployment(const Arguments& arguments, bool is_search) {
    const std::optional<Bytes> deployer = arguments.read("deployer", parse_ethereum_address);
    Deployment deployment{read_scheme(arguments, known_factories_at(deployer.value_or("")), is_search)};
    const Scheme& scheme = deployment.scheme;
    deployment.caller = arguments.read("caller", parse_caller).value_or("");
    refuse_options_of_other_schemes(arguments, scheme);
    deployment.deployer = deployer.value_or(default_deployer(scheme));
    if (deployment.deployer.empty()) {
        throw InputError(fmt::format("{} is required for the scheme {}", mention("deployer"), scheme.name));
    }
    require_sound_caller(arguments, deployment, is_search);
    deployment.chain_id = arguments.read("chain-id", parse_chain_id).value_or("");
    if (scheme.guard == Guard::initializer) {
        read_safe(arguments, deployment);
    } else if (!scheme.has_proxy) {
        read_code(arguments, deployment);
    }
    return deployment;
}

}  // namespace noncegrid
