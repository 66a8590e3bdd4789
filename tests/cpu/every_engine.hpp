// The fixture for tests that run on each CPU engine with each of its hashes.
#pragma once

#include <gtest/gtest.h>

#include "cpu/engines.hpp"

namespace noncegrid {

struct EngineCase {
    EngineInfo engine;
    HashKind hash;

    friend void PrintTo(const EngineCase& test, std::ostream* out) {
        *out << test.engine.name << ' ' << traits(test.hash).name;
    }
};

class EveryEngine : public testing::TestWithParam<EngineCase> {
protected:
    void SetUp() override {
        if (!GetParam().engine.usable) {
            GTEST_SKIP() << "this processor can't run the engine";
        }
    }
};

}  // namespace noncegrid
