#include "cpu/sha/kept_states.hpp"

#include <gtest/gtest.h>

#include <future>

namespace noncegrid {
namespace {

/// Launches of two groups, whose states are one byte each.
class KeptStatesOfTwoGroups : public testing::Test {
protected:
    KeptStates::Visit visit(WideWord job_word) {
        Launch launch{.frame = frame_, .heads = {Head{}}, .x = {0, 8}, .y = {0, 2}};
        launch.second_block[0] = job_word;
        return {kept_, launch, true, 4};
    }

    static void keep(KeptStates::Visit& filler, std::byte states) { filler.keep({&states, 1}); }

    void fill(WideWord job_word, std::byte first, std::byte second) {
        KeptStates::Visit filler = visit(job_word);
        keep(filler, first);
        keep(filler, second);
    }

    std::vector<std::byte> restored(WideWord job_word) {
        KeptStates::Visit reader = visit(job_word);
        std::vector<std::byte> groups;
        for (std::byte states{}; groups.size() < 2 && reader.restore({&states, 1});) {
            groups.push_back(states);
        }
        return groups;
    }

private:
    KeptStates kept_;
    std::shared_ptr<const Frame> frame_ =
        std::make_shared<const Frame>(Frame{.x = {.size = 8}, .x_is_low = true, .window_blocks = 2});
};

TEST_F(KeptStatesOfTwoGroups, ServeOnlyTheLastTwoSetsOfInputs) {
    fill(1, std::byte{10}, std::byte{11});
    fill(2, std::byte{20}, std::byte{21});
    EXPECT_EQ(restored(1), (std::vector{std::byte{10}, std::byte{11}}));
    EXPECT_TRUE(restored(3).empty());
    fill(3, std::byte{30}, std::byte{31});
    EXPECT_TRUE(restored(1).empty());
    EXPECT_EQ(restored(2), (std::vector{std::byte{20}, std::byte{21}}));
}

TEST_F(KeptStatesOfTwoGroups, AreFilledByOneThreadAtATimeAndServedOnlyWhenWhole) {
    KeptStates::Visit filler = visit(1);
    keep(filler, std::byte{10});
    const auto meanwhile = [&] {
        fill(1, std::byte{98}, std::byte{99});
        return restored(1);
    };
    EXPECT_TRUE(std::async(std::launch::async, meanwhile).get().empty());
    keep(filler, std::byte{11});
    EXPECT_EQ(restored(1), (std::vector{std::byte{10}, std::byte{11}}));
}

}  // namespace
}  // namespace noncegrid
