// The options of the `create2` puzzle.
#include <fmt/format.h>

#include <memory>
#include <utility>

#include "options/target_options.hpp"
#include "puzzles/create2/address_options.hpp"
#include "puzzles/create2/create2.hpp"
#include "puzzles/create2/deployment_options.hpp"
#include "puzzles/create2/ethereum.hpp"
#include "puzzles/puzzle_command.hpp"

namespace noncegrid {
namespace {

Puzzle make_create2(const Arguments& arguments, const std::string& /*memo*/) {
    const std::optional<Target> target = read_address_target(arguments);
    if (!target) {
        throw InputError(fmt::format("a target is required, such as {}, {} or {}",
                                     mention("starts-with", "c0ffee"), mention("zero-bits", "24"),
                                     mention("hook-flags", "before-swap")));
    }
    const Deployment deployment = read_deployment(arguments, /*is_search=*/true);
    Puzzle puzzle = create2_puzzle(deployment, *target);
    const bool finds_many = arguments.has("best") || arguments.has("all") || arguments.has("solutions");
    // Says once how to deploy. The best miss is rendered too, for the progress, so check that this salt wins.
    puzzle.render = [deployment, target = *target, render = puzzle.render, notify = arguments.notify,
                     finds_many, as_abi = arguments.has("abi"),
                     told = std::make_shared<bool>()](const Solution& solution) {
        if (!*told && judge(target, solution.hash()).valid()) {
            *told = true;
            notify(Severity::info, how_to_deploy(deployment, solution.nonce(), finds_many));
        }
        Rendering rendering = render(solution);
        if (as_abi) {
            rendering.plain = "0x" + to_hex(solution.nonce() + abi_word(solution.hash().bytes()));
        }
        return rendering;
    };
    return puzzle;
}

/// The salt and the address, which may be left out, of a line that a search has printed.
std::pair<Bytes, Bytes> parse_result_line(std::string_view line, bool as_abi) {
    line = trim(line);
    if (as_abi) {
        const Bytes words = parse_hex(line);
        if (words.size() != 2 * kEthereumWordBytes ||
            !words.ends_with(abi_word(words.substr(words.size() - kAddressBytes)))) {
            throw InputError("the line is not a salt and an address, each as 64 hex digits");
        }
        return {words.substr(0, kEthereumWordBytes), words.substr(words.size() - kAddressBytes)};
    }
    const std::string_view salt = line.substr(0, line.find('\t'));
    const std::string_view claimed = trim(line.substr(salt.size()));
    Bytes word = naming("the salt", [&] { return parse_ethereum_word(salt); });
    return {std::move(word), naming("the line's last field", [&] {
                return claimed.empty() ? Bytes() : parse_ethereum_address(claimed);
            })};
}

/// The options of `verify`, read once for any number of salts.
class SaltJudge {
public:
    explicit SaltJudge(const Arguments& arguments)
        : arguments_(arguments),
          target_(read_address_target(arguments).value_or(Target::leading_zeros(kAddressBytes, 0))),
          deployment_(read_deployment(arguments, /*is_search=*/false)) {}

    Judgement of_salt(ByteView salt) const {
        Judgement judgement = verify_salt(deployment_, target_, salt);
        for (const std::string& doubt : doubts_about(deployment_, salt)) {
            arguments_.notify(Severity::warning, doubt);
        }
        return judgement;
    }

    Judgement operator()(std::string_view line) const {
        const auto [salt, claimed] = parse_result_line(line, arguments_.has("abi"));
        Judgement judgement = of_salt(salt);
        if (judgement.hash.size() > 0 && !claimed.empty() && claimed != judgement.hash.bytes()) {
            judgement.reason = "the line claims another address, " + format_ethereum_address(claimed);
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
    const OptionGroup scripts{
        "Scripts",
        {{"abi", takes::nothing(),
          "Print each salt and its address as one hex value, which vm.ffi and abi.decode read as (bytes32, "
          "address)"},
         {"no-random", takes::nothing(),
          "As in cast create2. It changes nothing: salts always count from 0"}}};
    const OptionGroup salt{
        "Salt",
        {{"salt", takes::hex(), "The salt to check: all 64 hex digits"},
         {"abi", takes::nothing(),
          "The lines of " + mention("each") + " are as a search with this option prints them"}}};
    OptionGroup judged = search_target_options();
    judged.options.back().help = "Accept any address that meets the other targets";
    return {.name = "create2",
            .summary = "The salt that gives an Ethereum contract, hook or Safe a chosen address",
            .groups = {factory_options(), init_code_options(), address_targets(search_target_options()),
                       safe_options(), scripts},
            .example = "--init-code 0x60016000f3 --starts-with c0de",
            .make = make_create2,
            .verify_groups = {factory_options(), init_code_options(), salt, address_targets(judged),
                              safe_options()},
            .verify_example = "--init-code 0x60016000f3 --salt 0x" + std::string(2 * kEthereumWordBytes, '0'),
            .verify = verify_create2,
            .make_line_judge = salt_line_judge,
            .common = {"scheme", "deployer", "init-code", "starts-with", "salt"}};
}

}  // namespace noncegrid
