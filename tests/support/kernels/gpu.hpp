// Fixtures for tests that need NVRTC or a GPU. Without it they are reported as skipped, never as passed.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "cuda/driver.hpp"
#include "cuda/nvrtc.hpp"

namespace noncegrid::test {

/// With NONCEGRID_REQUIRE_NVRTC set, as in CI beside a Toolkit, they fail instead.
class WithNvrtc : public testing::Test {
protected:
    void SetUp() override {
        try {
            gpu::nvrtc_version();
        } catch (const ResourceError& unusable) {
            ASSERT_EQ(std::getenv("NONCEGRID_REQUIRE_NVRTC"), nullptr) << unusable.what();
            GTEST_SKIP() << unusable.what();
        }
    }
};

class OnGpu : public testing::Test {
protected:
    void SetUp() override {
        try {
            gpu::list_devices();
            gpu::nvrtc_version();
        } catch (const ResourceError& unusable) {
            GTEST_SKIP() << unusable.what();
        }
    }
};

}  // namespace noncegrid::test
