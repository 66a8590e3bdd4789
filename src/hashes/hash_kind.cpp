#include "hashes/hash_kind.hpp"

#include <cctype>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace noncegrid {

HashKind parse_hash_kind(std::string_view name) {
    std::string plain;
    for (const char letter : trim(name)) {
        if (letter != '-') {
            plain += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        }
    }
    for (const HashKind kind : kHashKinds) {
        if (plain == traits(kind).name) {
            return kind;
        }
    }
    throw InputError(quote(name) + " is not one of sha256, sha256d, sha1, sha512");
}

}  // namespace noncegrid
