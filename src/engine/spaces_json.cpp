#include "engine/spaces_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace noncegrid {
namespace {

constexpr std::size_t kMostSpaces = 256;

nlohmann::json space_to_json(const NonceSpace& space) {
    std::vector<std::string> alphabets;
    auto slots = nlohmann::json::array();
    for (const Slot& slot : space.pattern().slots) {
        const std::string symbols = to_hex(slot.alphabet.symbols());
        const auto place = std::find(alphabets.begin(), alphabets.end(), symbols) - alphabets.begin();
        if (place == std::ssize(alphabets)) {
            alphabets.push_back(symbols);
        }
        slots.push_back({slot.offset, place});
    }
    if (space.is_counter()) {
        return {{"counter", alphabets[0]}};
    }
    if (space.shortest_of_several() != 0) {
        return {{"every_length", alphabets[0]},
                {"shortest", space.shortest_of_several()},
                {"longest", space.pattern().blank.size()}};
    }
    return {{"blank", to_hex(space.pattern().blank)},
            {"alphabets", alphabets},
            {"slots", slots},
            {"first_numeral", to_decimal(space.first_numeral())},
            {"last_index", to_decimal(space.last_index())}};
}

NonceSpace space_from_json(const nlohmann::json& json) {
    if (json.contains("counter")) {
        return NonceSpace::counter(Alphabet(parse_hex(json.at("counter").get<std::string>())));
    }
    if (json.contains("every_length")) {
        if (!json.at("shortest").is_number_unsigned() || !json.at("longest").is_number_unsigned()) {
            throw InputError("the lengths of the nonce are not whole numbers");
        }
        return NonceSpace::every_length(Alphabet(parse_hex(json.at("every_length").get<std::string>())),
                                        json.at("shortest").get<std::size_t>(),
                                        json.at("longest").get<std::size_t>());
    }
    std::vector<Alphabet> alphabets;
    for (const auto& symbols : json.at("alphabets")) {
        alphabets.emplace_back(parse_hex(symbols.get<std::string>()));
    }
    Pattern pattern{parse_hex(json.at("blank").get<std::string>()), {}};
    for (const auto& slot : json.at("slots")) {
        const auto alphabet = slot.at(1).get<std::size_t>();
        if (!slot.at(0).is_number_unsigned() || !slot.at(1).is_number_unsigned() ||
            alphabet >= alphabets.size()) {
            throw InputError("a digit of the nonce has no place or no alphabet");
        }
        pattern.slots.push_back({slot.at(0).get<std::size_t>(), alphabets[alphabet]});
    }
    return NonceSpace(std::move(pattern), parse_index(json.at("first_numeral").get<std::string>()),
                      parse_index(json.at("last_index").get<std::string>()));
}

}  // namespace

nlohmann::json spaces_to_json(const std::vector<NonceSpace>& spaces) {
    auto json = nlohmann::json::array();
    for (const NonceSpace& space : spaces) {
        json.push_back(space_to_json(space));
    }
    return json;
}

std::vector<NonceSpace> spaces_from_json(const nlohmann::json& json) {
    if (!json.is_array() || json.empty() || json.size() > kMostSpaces) {
        throw InputError("there must be 1 to 256 nonce spaces");
    }
    try {
        std::vector<NonceSpace> spaces;
        for (const auto& space : json) {
            spaces.push_back(space_from_json(space));
        }
        return spaces;
    } catch (const nlohmann::json::exception& error) {
        throw InputError("a nonce space is malformed: " + printable(error.what()));
    }
}

}  // namespace noncegrid
