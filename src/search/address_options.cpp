#include "search/address_options.hpp"

#include <fmt/core.h>

#include <array>

#include "puzzles/ethereum.hpp"
#include "search/target_options.hpp"

namespace noncegrid {
namespace {

/// Uniswap v4 reads a hook's permissions from so many low bits of its address.
constexpr std::size_t kHookFlagBits = 14;

/// A hook may change the amounts of a call ("return a delta") only if it also has the flag to be called
/// there. Bits count from the address's last.
struct DeltaFlag {
    std::string_view call;
    unsigned call_bit;
    unsigned delta_bit;
};

constexpr std::array<DeltaFlag, 4> kDeltaFlags{{{"beforeSwap", 7, 3},
                                                {"afterSwap", 6, 2},
                                                {"afterAddLiquidity", 10, 1},
                                                {"afterRemoveLiquidity", 8, 0}}};

/// Adds the hook's flags to a target on the address's first digits.
Target with_hook_flags(const Arguments& arguments, const Target& target, const std::string& text) {
    const Digest flags = parse_hex_number(kAddressBytes, text);
    if (flags.leading_zero_bits() < flags.bits() - kHookFlagBits) {
        throw InputError("a hook's flags are 14 bits, so at most 0x3fff");
    }
    Filter filter = target.implied_filter();
    for (std::size_t bit = flags.bits() - kHookFlagBits; bit < flags.bits(); ++bit) {
        if (filter.mask.bit(bit) && filter.value.bit(bit) != flags.bit(bit)) {
            throw InputError(
                "the flags are the address's last 14 bits, and the rest of the target asks for other bits "
                "there");
        }
        filter.mask.set_bit(bit);
        if (flags.bit(bit)) {
            filter.value.set_bit(bit);
        }
    }
    const auto has = [&](unsigned flag) { return flags.bit(flags.bits() - 1 - flag); };
    for (const DeltaFlag& flag : kDeltaFlags) {
        if (has(flag.delta_bit) && !has(flag.call_bit)) {
            arguments.notify(Severity::warning,
                             fmt::format("--hook-flags: Uniswap refuses a hook that returns a delta from {} "
                                         "({:#x}) without that call's flag ({:#x})",
                                         flag.call, 1U << flag.delta_bit, 1U << flag.call_bit));
        }
    }
    return Target::masked(filter.mask, filter.value);
}

/// One character for each of the address's 40 digits: the letter that is asked for, or `?`. For --starts-with
/// C0de and --ends-with F, that is "C?de???…???F".
std::string read_letter_case(const Arguments& arguments) {
    std::string letters(2 * kAddressBytes, '?');
    for (const std::string option : {"starts-with", "ends-with"}) {
        const std::string text = arguments.text(option).value_or("");
        const std::string_view digits = digits_as_written(text);
        std::size_t place = option == "starts-with" ? 0 : letters.size() - digits.size();
        for (const char digit : digits) {
            char& letter = letters[place++];
            if (digit >= 'A' && letter != '?' && letter != digit) {
                throw InputError("--starts-with and --ends-with overlap, and ask for different cases");
            }
            letter = digit >= 'A' ? digit : letter;
        }
    }
    return letters;
}

}  // namespace

OptionGroup address_targets(OptionGroup group) {
    group.title = "Target (which addresses win; below, the hash is the address)";
    group.options.push_back({"case-sensitive", "",
                             "The capitals of --starts-with and --ends-with must match too, in the address's "
                             "checksummed (EIP-55) form",
                             "target"});
    group.options.push_back(
        {"hook-flags", "HEX",
         "For a Uniswap v4 hook: the sum of its permission flags, which must be the address's last 14 bits. "
         "0xc0 is beforeSwap (0x80) and afterSwap (0x40). Combines with --starts-with or --zero-bits",
         "target"});
    return group;
}

std::optional<Target> read_address_target(const Arguments& arguments) {
    std::optional<Target> target = read_target(arguments, kAddressBytes);
    if (arguments.has("hook-flags")) {
        for (const Option& other : search_target_options().options) {
            if (other.name != "starts-with" && other.name != "zero-bits") {
                arguments.allow_one_of({"hook-flags", other.name});
            }
        }
        target = arguments.read("hook-flags", [&](const std::string& text) {
            return with_hook_flags(arguments, target.value_or(Target::leading_zeros(kAddressBytes, 0)), text);
        });
    }
    if (!arguments.has("case-sensitive")) {
        return target;
    }
    if (!arguments.has("starts-with") && !arguments.has("ends-with")) {
        throw InputError("--case-sensitive needs --starts-with or --ends-with");
    }
    return target.value().with_letter_case(read_letter_case(arguments));
}

}  // namespace noncegrid
