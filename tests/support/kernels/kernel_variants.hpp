// Checks of the generated kernel that the emulator and a real GPU share.
#pragma once

#include <gtest/gtest.h>

#include "cuda/tuning.hpp"
#include "tests/support/exact_hits.hpp"

namespace noncegrid::test {

std::string hash_name(const testing::TestParamInfo<HashKind>& info);

void run_exact_hit_suite(Backend& backend, const SuiteOptions& options);

/// Between them they use every switch, and odd shapes of block and tile.
std::vector<Tuning> tuning_variants();

/// One block, and a shared schedule.
void expect_exact_hits_on_main_layouts(Backend& backend, HashKind hash);

/// Just enough for the known-answer test.
inline constexpr std::size_t kTinyHitCapacity = 64;
void expect_exact_hits_through_overflow(Backend& backend);

}  // namespace noncegrid::test
