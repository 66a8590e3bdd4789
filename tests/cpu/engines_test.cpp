#include "cpu/engines.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/exact_hits.hpp"

namespace noncegrid {
namespace {

struct EngineCase {
    EngineInfo engine;
    HashKind hash;
};

std::vector<EngineCase> engine_cases() {
    std::vector<EngineCase> cases;
    for (const EngineInfo& engine : cpu_engines()) {
        for (const HashKind hash : engine.hashes) {
            cases.push_back({engine, hash});
        }
    }
    return cases;
}

std::string engine_case_name(const testing::TestParamInfo<EngineCase>& info) {
    std::string name = info.param.engine.name + "_" + std::string(traits(info.param.hash).name);
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
}

using EveryEngine = testing::TestWithParam<EngineCase>;

TEST_P(EveryEngine, FindsExactlyTheHitsOfOpenSsl) {
    if (!GetParam().engine.usable) {
        GTEST_SKIP() << "this processor can't run the engine";
    }
    const auto backend = make_cpu_backend(GetParam().engine.name, std::make_shared<FrameCache>());
    for (const test::ExactHitCheck& check : test::exact_hit_checks()) {
        SCOPED_TRACE(check.name);
        check.run(*backend, {GetParam().hash});
    }
}

INSTANTIATE_TEST_SUITE_P(Cpu, EveryEngine, testing::ValuesIn(engine_cases()), engine_case_name);

}  // namespace
}  // namespace noncegrid
