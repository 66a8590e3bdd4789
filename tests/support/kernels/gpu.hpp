// A fixture for tests that need a GPU. Without one they are reported as skipped, never as passed.
#pragma once

#include <gtest/gtest.h>

#include "cuda/driver.hpp"
#include "cuda/nvrtc.hpp"

namespace noncegrid::test {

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
