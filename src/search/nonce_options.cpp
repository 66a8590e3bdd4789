#include "search/nonce_options.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace noncegrid {
namespace {

bool spells_range(char first, char dash, char last) {
    const auto within = [&](char lowest, char highest) {
        return lowest <= first && first < last && last <= highest;
    };
    return dash == '-' && (within('0', '9') || within('A', 'Z') || within('a', 'z'));
}

/// A warning for --chars such as "a-z" or "é", which don't mean what they seem to; otherwise empty.
std::string slip_in_symbols(std::string_view symbols) {
    for (std::size_t i = 0; i + 2 < symbols.size(); ++i) {
        if (spells_range(symbols[i], symbols[i + 1], symbols[i + 2])) {
            return fmt::format("{} is three symbols, not a range; write them all out, or use --alphabet",
                               quote(symbols.substr(i, 3)));
        }
    }
    const auto is_high = [](char byte) { return static_cast<std::uint8_t>(byte) >= 0x80; };
    if (is_utf8(symbols) && std::any_of(symbols.begin(), symbols.end(), is_high)) {
        return fmt::format(
            "{} has a letter of several bytes, and each byte is a symbol of its own, so nonces may not be "
            "valid text",
            quote(symbols));
    }
    return {};
}

Alphabet read_alphabet(const Arguments& arguments) {
    const auto own = arguments.read("chars", [&](const std::string& symbols) {
        return arguments.doubting("chars", slip_in_symbols(symbols), [&] { return Alphabet(symbols); });
    });
    return own ? *own : arguments.read("alphabet", Alphabet::named).value_or(Alphabet::named("digits"));
}

}  // namespace

OptionGroup nonce_options() {
    return {"Nonce (by default a decimal counter: 0, 1, 2 and so on)",
            {{"alphabet", "NAME",
              "The symbols of a nonce: digits (the default), hex, lower, upper, letters, alnum, base64 or "
              "printable",
              "symbols"},
             {"chars", "S", "Your own symbols instead, all written out, such as 01234567", "symbols"},
             {"length",
              "N",
              "Nonces of exactly N symbols. With auto or MIN..MAX, noncegrid picks the one length that "
              "hashes fastest",
              "",
              {"binary"}},
             {"every-length",
              "",
              "With --length MIN..MAX, try each of those lengths, shortest first",
              "",
              {"binary"}},
             {"binary",
              "FORM",
              "A little- or big-endian counter of 32 or 64 bits, as raw bytes: le32, be32, le64 or be64",
              "symbols",
              {"length", "every-length"}}}};
}

bool has_nonce_options(const Arguments& arguments) {
    const std::vector<Option> options = nonce_options().options;
    return std::any_of(options.begin(), options.end(),
                       [&](const Option& option) { return arguments.has(option.name); });
}

NonceChoice read_nonce_choice(const Arguments& arguments) {
    arguments.allow_one_of({"binary", "alphabet", "chars"});
    arguments.allow_one_of({"binary", "length"});
    if (arguments.has("every-length") && !arguments.has("length")) {
        throw InputError("--every-length needs --length MIN..MAX, such as 1..6");
    }
    if (const auto space = arguments.read("binary", parse_binary_form)) {
        return *space;
    }
    const Alphabet alphabet = read_alphabet(arguments);
    const auto chosen =
        arguments.read("length", [&](const std::string& text) { return parse_length(text, alphabet); });
    if (!chosen) {
        return NonceSpace::counter(alphabet);
    }
    if (const auto* lengths = std::get_if<FreeLength>(&*chosen);
        lengths != nullptr && arguments.has("every-length")) {
        return NonceSpace::every_length(alphabet, lengths->shortest, lengths->longest);
    }
    return *chosen;
}

}  // namespace noncegrid
