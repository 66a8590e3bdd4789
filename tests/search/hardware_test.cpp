#include "search/hardware.hpp"

#include <gtest/gtest.h>

namespace noncegrid::test {
namespace {

constexpr unsigned kThreads = 16;

Workforce workforce_for(unsigned zero_bits, BackendKind backend, std::optional<Seconds> time_limit = {}) {
    Job job{{.prefixes = {"abc"}, .spaces = {NonceSpace::counter(Alphabet::named("digits"))}},
            Target::leading_zeros(32, zero_bits)};
    const Request request{
        std::make_shared<const Job>(std::move(job)), Shard({0, Index{1} << 60}, {}), {}, time_limit};
    return local_workforce({.backend = backend, .threads = kThreads}, request, {});
}

std::size_t enlisted_by(const WorkerSource& source, const std::stop_token& stop = {}) {
    std::size_t count = 0;
    source.run({.enlist = [&](const Recruit&) { ++count; }}, stop);
    return count;
}

TEST(LocalWorkforce, AnEasySearchStartsOneThreadAndHoldsBackTheRest) {
    const Workforce workforce = workforce_for(16, BackendKind::automatic);
    EXPECT_EQ(workforce.recruits.size(), 1U);
    ASSERT_EQ(workforce.sources.size(), 2U);
    for (const WorkerSource& source : workforce.sources) {
        EXPECT_GT(source.delay, Seconds(0));
    }
}

TEST(LocalWorkforce, AHardSearchStartsEveryThreadAndTheGpusAtOnce) {
    const Workforce workforce = workforce_for(40, BackendKind::automatic);
    EXPECT_EQ(workforce.recruits.size(), kThreads);
    ASSERT_EQ(workforce.sources.size(), 1U);
    EXPECT_EQ(workforce.sources.front().delay, Seconds(0));
}

TEST(LocalWorkforce, ATimeLimitShorterThanAThreadsStartGetsOneThread) {
    EXPECT_EQ(workforce_for(40, BackendKind::cpu, Seconds(0.001)).recruits.size(), 1U);
    EXPECT_EQ(workforce_for(40, BackendKind::cpu, Seconds(0.1)).recruits.size(), kThreads);
}

TEST(LocalWorkforce, ASearchOfAnyDifficultyEndsUpWithTheThreadsAskedFor) {
    for (unsigned zero_bits = 0; zero_bits <= 30; ++zero_bits) {
        const Workforce workforce = workforce_for(zero_bits, BackendKind::cpu);
        std::size_t threads = workforce.recruits.size();
        EXPECT_GE(threads, 1U) << zero_bits;
        for (const WorkerSource& source : workforce.sources) {
            threads += enlisted_by(source);
        }
        EXPECT_EQ(threads, kThreads) << zero_bits;
    }
}

TEST(LocalWorkforce, NoThreadJoinsASearchThatHasEnded) {
    const std::stop_source ended;
    ended.request_stop();
    EXPECT_EQ(enlisted_by(workforce_for(16, BackendKind::cpu).sources.at(0), ended.get_token()), 0U);
}

}  // namespace
}  // namespace noncegrid::test
