#include "search/target_options.hpp"

#include <fmt/core.h>

namespace noncegrid {
namespace {

Target parse_threshold(std::size_t size, const std::string& text) {
    if (const std::size_t digits = hex_digits(text).size(); digits < size) {
        throw InputError(
            fmt::format("a number of only {} hex digits is too small for a hash of {} digits to reach; "
                        "to match the hash's first digits use --starts-with",
                        digits, 2 * size));
    }
    return Target::at_most(parse_hex_number(size, text));
}

/// Nobody writes a decimal number with a leading zero, while most targets in hex have one.
bool looks_decimal(std::string_view text) {
    text = trim(text);
    return !text.empty() && text[0] != '0' && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<Target> read_threshold(const Arguments& arguments, std::size_t size) {
    if (arguments.has("below")) {
        return arguments.read("below", [&](const std::string& text) {
            return Target::at_most(parse_highest_below(size, text));
        });
    }
    return arguments.read("target", [&](const std::string& text) {
        return arguments.doubting(
            "target", looks_decimal(text) ? "this is read as hex; for a decimal number use --below" : "",
            [&] { return parse_threshold(size, text); });
    });
}

Target parse_compact_target(std::size_t size, const std::string& text) {
    const Digest threshold = expand_compact_bits(parse_compact_bits(text));
    if (size > threshold.size()) {
        throw InputError("a compact target is for hashes of at most 256 bits; use --target");
    }
    if (threshold.bits() - threshold.leading_zero_bits() > 8 * size) {
        throw InputError(
            fmt::format("this compact target stands for a number of more than the hash's {} bits", 8 * size));
    }
    return Target::at_most(DigestView{.offset = threshold.size() - size}.of(threshold));
}

Target read_hex_ends(const Arguments& arguments, std::size_t size) {
    // Each is tried alone first, so that an error names the right option. hex_ends takes an empty text for
    // "not given", so a space stands in for it, to be refused.
    const auto checked = [&](const std::string& name) {
        const auto check = [&](const std::string& text) {
            Target::hex_ends(size, text.empty() ? " " : text, {});
            return text;
        };
        return arguments.read(name, check).value_or("");
    };
    const std::string start = checked("starts-with");
    const std::string end = checked("ends-with");
    return naming("--starts-with and --ends-with", [&] { return Target::hex_ends(size, start, end); });
}

Target read_mask(const Arguments& arguments, std::size_t size) {
    if (!arguments.has("mask") || !arguments.has("value")) {
        throw InputError("--mask and --value are needed together");
    }
    const auto number = [&](const std::string& text) { return parse_hex_number(size, text); };
    const Digest mask = *arguments.read("mask", number);
    return *arguments.read("value",
                           [&](const std::string& text) { return Target::masked(mask, number(text)); });
}

}  // namespace

OptionGroup target_options() {
    return {
        "Target (which hashes win; choose one)",
        {{"zero-bits", "N",
          "The hash starts with at least N zero bits. Each bit doubles the work, and four make a hex 0",
          "target"},
         {"trailing-zero-bits", "N", "The hash ends with at least N zero bits", "target"},
         {"starts-with", "HEX",
          "The hash starts with these hex digits, which may be all of it; ? matches any digit", "target"},
         {"ends-with", "HEX", "The hash ends with these hex digits; combines with --starts-with", "target"},
         {"mask", "HEX", "The bits of the hash that must match --value", "target"},
         {"value", "HEX", "What those bits must be, so that hash AND mask equals value", "target"},
         {"target", "HEX", "The hash, read as a hex number, is at most HEX", "target"},
         {"bits", "HEX", "Like --target, in Bitcoin's compact form (nBits), such as 1d00ffff", "target"},
         {"below", "N", "The hash, read as a hex number, is less than N, which is decimal, 0x... or 2^K",
          "target"}}};
}

OptionGroup search_target_options() {
    OptionGroup group = target_options();
    group.options.push_back(
        {"best",
         "",
         "Look for the lowest hash until stopped, and print each that beats all before it",
         "target",
         {"all", "any", "solutions"}});
    return group;
}

std::optional<Target> read_target(const Arguments& arguments, std::size_t size) {
    const std::string ends = arguments.has("starts-with") ? "starts-with" : "ends-with";
    const std::string mask = arguments.has("mask") ? "mask" : "value";
    for (const char* leading : {"zero-bits", "best"}) {
        arguments.allow_one_of({leading, "trailing-zero-bits", ends, mask, "target", "bits", "below"});
    }
    if (arguments.has("zero-bits") || arguments.has("best")) {
        return Target::leading_zeros(size, arguments.number("zero-bits", 0, 8 * size).value_or(0));
    }
    if (const auto bits = arguments.number("trailing-zero-bits", 0, 8 * size)) {
        return Target::trailing_zeros(size, *bits);
    }
    if (arguments.has(ends) || arguments.has(mask)) {
        return arguments.has(ends) ? read_hex_ends(arguments, size) : read_mask(arguments, size);
    }
    if (arguments.has("bits")) {
        return arguments.read("bits",
                              [&](const std::string& text) { return parse_compact_target(size, text); });
    }
    return read_threshold(arguments, size);
}

std::optional<Target> read_target(const Arguments& arguments, HashKind hash) {
    return read_target(arguments, traits(hash).digest_bytes());
}

Target require_target(const Arguments& arguments, HashKind hash) {
    const auto target = read_target(arguments, hash);
    if (!target) {
        throw InputError("a target is required, such as --zero-bits 20 or --starts-with c0ffee");
    }
    return *target;
}

}  // namespace noncegrid
