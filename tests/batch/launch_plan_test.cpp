#include "batch/launch_plan.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "base/error.hpp"

namespace noncegrid {
namespace {

TEST(LaunchPlan, RoundsUpToWholeBlocks) {
    const LaunchPlan row = plan_launch(parse_items("1000"), {256}, {});
    EXPECT_EQ(row.grid.x, 4U);
    EXPECT_TRUE(row.idle_threads() == 24);
    const LaunchPlan picture = plan_launch(parse_items("1920x1080"), {16, 16}, {});
    EXPECT_EQ(format_dimensions(picture.grid), "120x68");
    EXPECT_TRUE(picture.idle_threads() == 1920 * 8);
    EXPECT_EQ(plan_launch(parse_items("2^40"), {32, 32}, {}).grid.x, 1U << 30);
}

TEST(LaunchPlan, GivesEveryItemToExactlyOneThread) {
    std::mt19937 random(6);
    const auto size = [&](unsigned most) { return static_cast<unsigned>(1 + random() % most); };
    for (int i = 0; i < 200; ++i) {
        const LaunchPlan plan = plan_launch({size(20), size(3), size(2)}, {size(5), size(3), size(3)}, {});
        std::set<ItemCoordinates> taken;
        Index idle = 0;
        for_each_place(plan.grid, [&](Dim3 block) {
            for_each_place(plan.block, [&](Dim3 thread) {
                const auto item = plan.item_at(block, thread);
                idle += item ? 0 : 1;
                EXPECT_TRUE(!item || taken.insert(*item).second);
            });
        });
        ASSERT_TRUE(taken.size() == plan.item_count() && idle == plan.idle_threads()) << i;
    }
}

TEST(LaunchPlan, RefusesAGridOverTheLimitRatherThanCutIt) {
    const auto refusal = [](const char* limit) {
        return testing::ThrowsMessage<InputError>(testing::HasSubstr(limit));
    };
    EXPECT_THAT([] { plan_launch(parse_items("2^32"), {1}, {}); }, refusal("2147483647"));
    EXPECT_THAT([] { plan_launch(parse_items("1x65536"), {8}, {}); }, refusal("65535"));
    for (const char* items : {"0", "", "3x", "1x2x3x4", "-1", "2^64"}) {
        EXPECT_THROW(parse_items(items), InputError) << items;
    }
}

}  // namespace
}  // namespace noncegrid
