#include "job/alphabet.hpp"

#include <fmt/ranges.h>

#include <bitset>

#include "base/error.hpp"

namespace noncegrid {
namespace {

Bytes byte_run(unsigned first, unsigned last) {
    Bytes run;
    for (unsigned byte = first; byte <= last; ++byte) {
        run += static_cast<char>(byte);
    }
    return run;
}

std::vector<std::pair<std::string, Bytes>> named_alphabets() {
    const Bytes digits = byte_run('0', '9');
    const Bytes upper = byte_run('A', 'Z');
    const Bytes lower = byte_run('a', 'z');
    return {
        {"digits", digits},
        {"hex", digits + "abcdef"},
        {"lower", lower},
        {"upper", upper},
        {"letters", upper + lower},
        {"alnum", digits + upper + lower},
        {"base64", upper + lower + digits + "+/"},
        {"printable", byte_run(0x21, 0x7e)},
    };
}

}  // namespace

Alphabet::Alphabet(ByteView symbols) : symbols_(std::make_shared<const Bytes>(symbols)) {
    if (symbols.size() < 2) {
        throw InputError("an alphabet needs at least 2 symbols");
    }
    std::bitset<256> seen;
    for (const char& symbol : symbols) {
        if (seen.test(static_cast<std::uint8_t>(symbol))) {
            throw InputError("the byte " + quote({&symbol, 1}) + " appears twice; each byte is one symbol");
        }
        seen.set(static_cast<std::uint8_t>(symbol));
    }
}

Alphabet Alphabet::named(std::string_view name) {
    for (const auto& [known_name, symbols] : named_alphabets()) {
        if (known_name == trim(name)) {
            return Alphabet(symbols);
        }
    }
    throw InputError(fmt::format("{} is not one of {}", quote(name), fmt::join(names(), ", ")));
}

std::vector<std::string> Alphabet::names() {
    std::vector<std::string> names;
    for (const auto& [name, symbols] : named_alphabets()) {
        names.push_back(name);
    }
    return names;
}

Alphabet Alphabet::all_bytes() {
    return Alphabet(byte_run(0, 255));
}

}  // namespace noncegrid
