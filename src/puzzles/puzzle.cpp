#include "puzzles/puzzle.hpp"

namespace noncegrid {

std::vector<Field> nonce_fields(ByteView nonce) {
    std::vector<Field> fields;
    if (is_utf8(nonce)) {
        fields.push_back({"nonce", std::string(nonce)});
    }
    fields.push_back({"nonce_hex", to_hex(nonce)});
    return fields;
}

}  // namespace noncegrid
