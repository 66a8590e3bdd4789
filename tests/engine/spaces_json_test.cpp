#include "engine/spaces_json.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace noncegrid {
namespace {

TEST(SpacesJson, KeepsASpaceOfEveryLength) {
    auto stored = nlohmann::json::parse(R"([{"every_length":"6162","shortest":2,"longest":5}])");
    const std::vector spaces{NonceSpace::every_length(Alphabet("ab"), 2, 5)};
    EXPECT_EQ(spaces_to_json(spaces), stored);
    EXPECT_EQ(spaces_from_json(stored), spaces);
    for (const char* longest : {"1", "-1", "2.5", "1025", "\"5\""}) {
        stored[0]["longest"] = nlohmann::json::parse(longest);
        EXPECT_THROW(spaces_from_json(stored), InputError) << longest;
    }
}

}  // namespace
}  // namespace noncegrid
