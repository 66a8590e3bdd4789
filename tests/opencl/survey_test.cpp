#include "opencl/survey.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <set>

namespace noncegrid {
namespace {

std::set<std::string> variable_names() {
    std::set<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        names.emplace(variable.substr(0, variable.find('=')));
    }
    return names;
}

TEST(OpenClSurvey, OnceForestalledPoclAddsNoVariableToTheEnvironment) {
    opencl::forestall_pocl();
    const std::set<std::string> before = variable_names();
    ASSERT_THAT(opencl::survey(/*with_nvidia=*/false, Seconds(60)).devices, testing::Not(testing::IsEmpty()));
    EXPECT_THAT(variable_names(), testing::ContainerEq(before));
}

}  // namespace
}  // namespace noncegrid
