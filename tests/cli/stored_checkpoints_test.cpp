// Checkpoints that release 1.0 wrote halfway through a search, beside what it printed on resuming them.
#include "tests/cli/shell.hpp"

namespace noncegrid::test {
namespace {

class CheckpointOfRelease1 : public InShell, public testing::WithParamInterface<const char*> {};

TEST_P(CheckpointOfRelease1, ResumesToTheSameOutput) {
    const std::string name = GetParam();
    const ProgramResult run =
        shell(R"(cp "$SOURCE"/tests/fixtures/release-1.0/* . && name=)" + name +
              R"( && noncegrid search $(sed -n "s/^$name //p" searches.txt) --checkpoint $name.checkpoint)");
    EXPECT_EQ(run.status, 0) << run.errors;
    EXPECT_THAT(run.errors, testing::HasSubstr("resuming after"));
    EXPECT_EQ(run.output, read(name + ".expected"));
}

INSTANTIATE_TEST_SUITE_P(, CheckpointOfRelease1,
                         testing::Values("free-length", "list", "shard", "best", "version-rolling",
                                         "hashcash"));

}  // namespace
}  // namespace noncegrid::test
