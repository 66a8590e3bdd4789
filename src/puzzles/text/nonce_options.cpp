#include "puzzles/text/nonce_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace noncegrid {
namespace {

bool spells_range(char first, char dash, char last) {
    const auto within = [&](char lowest, char highest) {
        return lowest <= first && first < last && last <= highest;
    };
    return dash == '-' && (within('0', '9') || within('A', 'Z') || within('a', 'z'));
}

/// `symbols` with each range, such as a-z, written out.
Alphabet parse_symbols(std::string_view symbols) {
    const auto is_high = [](char byte) { return static_cast<std::uint8_t>(byte) >= 0x80; };
    if (is_utf8(symbols) && std::any_of(symbols.begin(), symbols.end(), is_high)) {
        throw InputError(
            fmt::format("{} has a letter of several bytes, and a symbol is one byte; for those bytes, use {}",
                        quote(symbols), mention("chars-hex")));
    }
    if (std::ranges::count(Alphabet::names(), symbols) > 0) {
        throw InputError(fmt::format("this is the name of an alphabet, so write {}; for its letters, use {}",
                                     mention("alphabet", std::string(symbols)),
                                     mention("chars-hex", to_hex(symbols))));
    }
    Bytes written;
    for (std::size_t i = 0; i < symbols.size(); ++i) {
        if (i == 0 || i + 1 == symbols.size() || !spells_range(symbols[i - 1], symbols[i], symbols[i + 1])) {
            written += symbols[i];
            continue;
        }
        while (written.back() + 1 < symbols[i + 1]) {
            written += static_cast<char>(written.back() + 1);
        }
    }
    return Alphabet(written);
}

Alphabet read_alphabet(const Arguments& arguments) {
    const auto parse_bytes = [](const std::string& hex) { return Alphabet(parse_hex(hex)); };
    const auto own = arguments.has("chars") ? arguments.read("chars", parse_symbols)
                                            : arguments.read("chars-hex", parse_bytes);
    return own ? *own : arguments.read("alphabet", Alphabet::named).value_or(Alphabet::named("digits"));
}

}  // namespace

OptionGroup nonce_options() {
    return {"Nonce (by default a decimal counter: 0, 1, 2 and so on)",
            {{"alphabet", takes::one_of(Alphabet::names()), "The symbols of a nonce", "symbols"},
             {"chars", takes::text(), "Your own symbols instead, such as 01234567 or a-z0-9", "symbols"},
             {"chars-hex", takes::hex(), "Your own symbols as bytes in hex", "symbols"},
             {"length",
              takes::number().joined_by(".."),
              "Nonces of exactly N symbols. With auto or MIN..MAX, noncegrid picks the one length that "
              "hashes fastest",
              "",
              {"binary"}},
             {"every-length",
              takes::nothing(),
              "With " + mention("length", "MIN..MAX") + ", try each of those lengths, shortest first",
              "",
              {"binary"}},
             {"binary",
              takes::one_of({"le32", "be32", "le64", "be64"}).without_default().called("FORM"),
              "A little- or big-endian counter of 32 or 64 bits, as raw bytes",
              "symbols",
              {"length", "every-length"}}}};
}

bool has_nonce_options(const Arguments& arguments) {
    const std::vector<Option> options = nonce_options().options;
    return std::any_of(options.begin(), options.end(),
                       [&](const Option& option) { return arguments.has(option.name); });
}

NonceChoice read_nonce_choice(const Arguments& arguments) {
    arguments.allow_one_of({"binary", "alphabet", "chars", "chars-hex"});
    arguments.allow_one_of({"binary", "length"});
    if (arguments.has("every-length") && !arguments.has("length")) {
        throw InputError(mention("every-length") + " needs " + mention("length", "MIN..MAX") +
                         ", such as 1..6");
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
