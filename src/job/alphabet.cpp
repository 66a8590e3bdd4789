#include "job/alphabet.hpp"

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
    const Bytes digits = byte_run('0', '9');
    const Bytes upper = byte_run('A', 'Z');
    const Bytes lower = byte_run('a', 'z');
    const std::pair<std::string_view, Bytes> known[] = {
        {"digits", digits},
        {"hex", digits + "abcdef"},
        {"lower", lower},
        {"upper", upper},
        {"letters", upper + lower},
        {"alnum", digits + upper + lower},
        {"base64", upper + lower + digits + "+/"},
        {"printable", byte_run(0x21, 0x7e)},
    };
    for (const auto& [known_name, symbols] : known) {
        if (known_name == trim(name)) {
            return Alphabet(symbols);
        }
    }
    throw InputError(quote(name) +
                     " is not one of digits, hex, lower, upper, letters, alnum, base64, printable");
}

Alphabet Alphabet::all_bytes() {
    return Alphabet(byte_run(0, 255));
}

}  // namespace noncegrid
