// The audit's statistics, on simulated counts of witnesses.
#include "engine/audit.hpp"

#include <cmath>
#include <random>

#include "engine/lease_sizer.hpp"
#include "tests/engine/rig.hpp"

namespace noncegrid::test {
namespace {

std::size_t draw_witnesses(std::mt19937_64& random, double hashes, unsigned bits) {
    return std::binomial_distribution<std::size_t>(static_cast<std::size_t>(hashes),
                                                   std::ldexp(1, -static_cast<int>(bits)))(random);
}

TEST(Audit, RaisesNoAlarmInTenThousandHonestRunsAndItsIntervalHoldsTheTruth) {
    std::mt19937_64 random(1);
    int intervals_that_hold = 0;
    for (int run = 0; run < 10'000; ++run) {
        const double rate = std::exp2(static_cast<double>(16 + random() % 20));
        LeaseSizer sizer({}, 1);
        WorkerAudit audit;
        Proof proof;
        double total = 0;
        double expected_witnesses = 0;
        for (int lease = 0; lease < 20; ++lease) {
            const double hashes = std::ceil(sizer.lease_hashes(std::exp2(run % 12 - 11), 1e-12, 1));
            const unsigned bits = sizer.filter_bits(hashes, expected_witnesses, 1);
            const std::size_t witnesses = draw_witnesses(random, hashes, bits);
            ASSERT_EQ(audit.enter(witnesses, hashes, bits), std::nullopt) << "run " << run;
            sizer.record(hashes, hashes / rate, witnesses, 4e-7 * static_cast<double>(witnesses));
            proof.add(witnesses, bits);
            total += hashes;
            expected_witnesses += std::ldexp(hashes, -static_cast<int>(bits));
        }
        intervals_that_hold += std::abs(proof.hashes - total) <= proof.margin() ? 1 : 0;
    }
    EXPECT_NEAR(intervals_that_hold, 9500, 150);
}

TEST(Audit, AlarmsOnlyWhereThePoissonTailIsBelowOneInABillion) {
    for (const double expected : {5.0, 21.0, 100.0, 320.0, 4500.0}) {
        double tail = 0;
        for (int seen = 0; seen < expected; ++seen) {
            tail += std::exp(seen * std::log(expected) - expected - std::lgamma(seen + 1));
            if (too_few_witnesses(seen, expected)) {
                ASSERT_LT(tail, 1e-9) << seen << " of " << expected;
            } else {
                ASSERT_GT(tail, 1e-11) << seen << " of " << expected;
            }
        }
    }
}

TEST(Audit, CatchesAClaimOfAFifthMoreInOneGpuLeaseAndCostsUnderOnePercent) {
    std::mt19937_64 random(2);
    int caught = 0;
    for (int run = 0; run < 1000; ++run) {
        const double hashes = std::floor(1e10 * (1 + run / 1000.0));
        LeaseSizer sizer({}, 1);
        sizer.record(hashes, 1, 4500, 4500 * 4e-7);
        const unsigned bits = sizer.filter_bits(hashes, 1e6, 1);
        ASSERT_LT(std::ldexp(hashes, -static_cast<int>(bits)) * 4e-7, 0.01);
        caught += WorkerAudit().enter(draw_witnesses(random, hashes / 1.2, bits), hashes, bits) ? 1 : 0;
    }
    EXPECT_GE(caught, 990);
}

TEST(Audit, AllowsNoShortfallWhereEveryHashIsAWitness) {
    EXPECT_EQ(WorkerAudit().enter(100, 100, 0), std::nullopt);
    EXPECT_NE(WorkerAudit().enter(99, 100, 0), std::nullopt);
}

}  // namespace
}  // namespace noncegrid::test
