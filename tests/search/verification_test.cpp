// What a new puzzle gets from naming its result's option.
#include "search/verification.hpp"

#include <gmock/gmock.h>

#include "search/target_options.hpp"

namespace noncegrid {
namespace {

using testing::HasSubstr;

/// Its "hash" is the salt itself.
PuzzleCommand salt_command() {
    const auto verify = [](const Arguments& arguments) {
        arguments.notify(Severity::warning, "the same for every line");
        const Digest salt(arguments.read("salt", parse_hex).value());
        Judgement judgement = Verdict{salt, read_target(arguments, salt.size()).value().why_not(salt)};
        judgement.fields.push_back({"salt", salt.hex()});
        return judgement;
    };
    return {.name = "salt", .verify = verify, .result_option = "salt"};
}

TEST(LineJudge, ReadsTheResultAndAnOptionalHashFromEachLine) {
    int notices = 0;
    const Arguments arguments{
        {{"trailing-zero-bits", "4"}}, {}, [&](Severity, const std::string&) { ++notices; }};
    const LineJudge judge = make_line_judge(salt_command(), arguments);
    EXPECT_EQ(judge("0xAB80").achievement, "7 trailing zero bits");
    EXPECT_EQ(judge("0xAB80").fields.at(0).value, "ab80");
    EXPECT_EQ(judge(" ab80\t0xAb80 ").reason, "");
    EXPECT_THAT(judge("ab80\tab81").reason, HasSubstr("another hash"));
    EXPECT_THAT(judge("ab81").reason, HasSubstr("0 trailing zero bits"));
    EXPECT_THAT(judge("?").reason, HasSubstr("not a hex digit"));
    EXPECT_EQ(notices, 1);
}

TEST(LineJudge, BlamesNoLineForABadOption) {
    const LineJudge judge = make_line_judge(salt_command(), {{{"zero-bits", "many"}}});
    EXPECT_THROW(judge("ab80"), InputError);
}

}  // namespace
}  // namespace noncegrid
