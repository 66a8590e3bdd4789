#include "codegen/shape.hpp"

#include <fmt/core.h>

namespace noncegrid {

std::string Shape::key() const {
    std::string key =
        fmt::format("{}-w{}-x{:x}-y{:x}-z{:x}-m{:d}-t{}-d{:x}", traits(hash).name, window_blocks, x_words,
                    y_words, zero_words, many_messages, static_cast<int>(tail), tested_words);
    for (const Link& link : traits(hash).twice ? std::vector<Link>() : links) {
        key += fmt::format("-l{}.{}.{}.{}", link.before.size(), link.offset, link.length, link.after.size());
    }
    return key;
}

}  // namespace noncegrid
