#include "base/json.hpp"

#include <nlohmann/json.hpp>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace noncegrid {

constexpr int kDeepestJson = 16;

nlohmann::json parse_shallow_json(std::string_view text) {
    // nlohmann's own depth callback takes quadratic time on long arrays, so the brackets are counted here.
    int depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (in_string && text[i] == '\\') {
            ++i;
        } else if (text[i] == '"') {
            in_string = !in_string;
        } else if (!in_string && (text[i] == '[' || text[i] == '{') && ++depth > kDeepestJson) {
            throw InputError("the JSON is nested deeper than " + std::to_string(kDeepestJson) + " levels");
        } else if (!in_string && (text[i] == ']' || text[i] == '}')) {
            --depth;
        }
    }
    try {
        return nlohmann::json::parse(text);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view what = error.what();
        throw InputError("not valid JSON: " + printable(what.substr(what.find(' ') + 1, 200)));
    }
}

}  // namespace noncegrid
