#include "grid/geometry.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "grid/grid_backend.hpp"
#include "tests/support/exact_hits.hpp"

namespace noncegrid {
namespace {

TEST(Geometry, NamesTheLimitThatABlockOrGridPasses) {
    const auto naming_limit = [](const char* limit) {
        return testing::ThrowsMessage<InputError>(testing::HasSubstr(limit));
    };
    EXPECT_THAT([] { require_block_fits({64, 64, 1}, {}); }, naming_limit("1024 threads"));
    EXPECT_THAT([] { require_block_fits({65536, 65536, 1}, {}); }, naming_limit("1024 threads"));
    EXPECT_THAT([] { require_block_fits({1, 1, 128}, {}); }, naming_limit("64 along z"));
    EXPECT_THAT([] { require_grid_fits({1, 65536, 1}, {}); }, naming_limit("65535 along y"));
}

TEST(Geometry, FullSizedLaunchesTileTheirRangeAndFitTheDevice) {
    std::mt19937_64 random(1);
    const LaunchPolicy policy = gpu_launch_policy({});
    const std::array alphabets{Alphabet("01"), Alphabet::named("digits"), Alphabet::named("alnum"),
                               Alphabet::all_bytes()};
    for (int round = 0; round < 300; ++round) {
        const Bytes prefix(random() % 140, 'p');
        const NonceSpace space =
            round % 3 == 0   ? fastest_space(HashKind::sha256, {alphabets[round % 4]}, prefix.size(), 0)
            : round % 3 == 1 ? NonceSpace::binary(8, std::endian::little)
                             : NonceSpace::padded(alphabets[round % 4], 70);
        const auto messages = test::one_message(HashKind::sha256, prefix, space);
        FrameCache cache;
        const Index start = random() >> 2;
        const auto frame = cache.frame(messages, 0, start, policy.split);
        for (Range rest = next_step(*frame, {start, space.last_index()}, policy.launch_blocks, policy);
             rest.first <= rest.last;) {
            const Launch launch =
                first_launch(messages, std::vector<MessageId>{0}, rest, policy.split, cache);
            const SearchGeometry geometry = search_geometry(launch, {256}, 1, {});
            ASSERT_TRUE(launch.indices.first == rest.first && launch.indices.last <= rest.last);
            EXPECT_TRUE(launch.locate({0, launch.y.first}).index <= launch.indices.first);
            EXPECT_TRUE(launch.locate({launch.candidates() - 1, launch.y.first + launch.y.count - 1}).index >=
                        launch.indices.last);
            EXPECT_GE(std::uint64_t{geometry.grid.x} * geometry.block.x, launch.candidates());
            EXPECT_GE(std::uint64_t{geometry.grid.y} * geometry.rectangle.y_per_block, launch.y.count);
            EXPECT_LT(std::uint64_t{geometry.grid.y - 1} * geometry.rectangle.y_per_block, launch.y.count);
            rest.first = launch.indices.last + 1;
        }
    }
}

TEST(Geometry, ALaunchOfLongRowsStillFillsAColumnOfThreads) {
    const LaunchPolicy policy = gpu_launch_policy({});
    const Index start = 1'000'000'000'000;
    // The counter's last six digits lie in the second block.
    const auto messages =
        test::one_message(HashKind::sha512, Bytes(121, 'p'), NonceSpace::counter(Alphabet::named("digits")));
    const Frame frame = make_frame(*messages, 0, start, policy.split);
    EXPECT_TRUE(next_step(frame, {start, 2 * start}, launch_hashes(frame, policy), policy).size() ==
                512'000'000);
}

TEST(Frame, AFreeLengthSharesTheScheduleAfterAnyPrefix) {
    for (const char* name : {"digits", "hex", "lower", "alnum", "base64", "printable"}) {
        for (std::size_t size = 0; size < 130; ++size) {
            const auto messages =
                test::one_message(HashKind::sha256, Bytes(size, 'p'),
                                  fastest_space(HashKind::sha256, {Alphabet::named(name)}, size, 0));
            const Frame frame = make_frame(*messages, 0, 0, {});
            EXPECT_TRUE(frame.shares_schedule() && frame.tail_blocks == 0)
                << name << " after " << size << " bytes";
        }
    }
}

}  // namespace
}  // namespace noncegrid
