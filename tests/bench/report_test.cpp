#include "experiments/report.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "experiments/markup.hpp"

namespace noncegrid {
namespace {

using testing::HasSubstr;
using testing::Not;

BenchRun example_run(const std::string& label) {
    return {label, read_results(NONCEGRID_FIXTURES "/results-v1.json")};
}

std::string quiet_page(const std::vector<BenchRun>& runs) {
    return report_page(runs, [](Severity, const std::string& message) { ADD_FAILURE() << message; });
}

TEST(Report, DrawsAFigureForEachExperiment) {
    const std::vector<Figure> figures = report_figures({example_run("")});
    std::vector<std::string> names;
    names.reserve(figures.size());
    for (const Figure& figure : figures) {
        names.push_back(figure.name);
    }
    ASSERT_THAT(names, testing::ElementsAre("search", "layouts-by-batch-size", "layouts-10000",
                                            "layouts-1000000", "ladder-one-block", "sweep-batch-kernel"));
    EXPECT_THAT(figures[1].svg, HasSubstr("GPU, 1D kernel, with copies"));
    EXPECT_THAT(figures[4].svg, HasSubstr("600 MH/s, 75% of bound"));
    EXPECT_THAT(figures[5].svg, HasSubstr(">×<"));
}

TEST(Report, ShowsARefusedShapeWithItsLimitAndNoRate) {
    EXPECT_THAT(quiet_page({example_run("")}),
                HasSubstr("<td>64x64</td><td class=\"figure\"></td><td class=\"figure\"></td><td>cuda</td>"
                          "<td>refused: 4096 threads a block; the limit is 1024</td>"));
}

TEST(Report, ComparesAMeasurementWithTheFirstRunThatHasIt) {
    const BenchResult before{.name = "job", .rate = spread_of({4e6})};
    const BenchResult after{.name = "job", .rate = spread_of({5e6})};
    const BenchResult other{.name = "other job", .rate = spread_of({7e6})};
    const std::string page = quiet_page({{"old.json", {before}}, {"new.json", {other, after}}});
    EXPECT_THAT(page,
                HasSubstr("<td>new.json</td><td class=\"figure\">5 MH/s</td><td class=\"figure\">1.25×"));
    EXPECT_THAT(page, HasSubstr("7 MH/s</td><td class=\"figure\"></td>"));
}

TEST(Report, UsersTextStaysTextInAFigure) {
    const std::string text = "<b>&'\"`echo x`@a %s TEXT0_";
    const BenchResult result{.name = text, .group = "../" + text, .rate = spread_of({1e6})};
    const std::vector<Figure> figures = report_figures({{"", {result}}});
    ASSERT_EQ(figures.size(), 1U);
    EXPECT_EQ(figures[0].name, "search-b-echo-x-a-s-text0");
    EXPECT_THAT(figures[0].svg, HasSubstr(">&#60;b&#62;&#38;&#39;&#34;`echo x`@a %s TEXT0_<"));
    EXPECT_THAT(figures[0].svg, Not(HasSubstr("<b>")));
}

TEST(Report, DrawsExtremeFiguresWithoutFailing) {
    std::vector<BenchResult> results;
    for (const Experiment experiment : {Experiment::layouts, Experiment::ladder, Experiment::sweep}) {
        for (const double rate : {0.0, 1e-300, 1.0, 1e18}) {
            results.push_back({.experiment = experiment,
                               .group = std::to_string(results.size()),
                               .items = 1,
                               .block = {{1, 1, 1}},
                               .rate = spread_of({rate}),
                               .with_copies = Spread{},
                               .bound = AluBound{1, rate}});
        }
    }
    EXPECT_THAT(quiet_page({{"", results}}), HasSubstr("<img"));
}

TEST(Markup, ShortensBetweenCharacters) {
    EXPECT_EQ(shorten("ééé", 3), "ééé");
    EXPECT_EQ(shorten("éééé", 3), "éé…");
}

TEST(Csv, HasARowForEachResultAndNoRateForARefusedOne) {
    std::string csv = csv_header();
    for (const BenchResult& result : example_run("").results) {
        csv += csv_row("a.json", result);
    }
    EXPECT_EQ(std::count(csv.begin(), csv.end(), '\n'), 13);
    EXPECT_THAT(csv, HasSubstr(",64,64,1,refused,\"4096 threads a block; the limit is 1024\",,,,"));
    EXPECT_THAT(csv, HasSubstr(",256,1,1,measured,,800000000,700000000,900000000,9,"));
}

TEST(Csv, UsersTextCannotBecomeAFormula) {
    const std::vector<std::pair<std::string, std::string>> cells{
        {"=1+1", "\"'=1+1\""}, {"+1", "\"'+1\""},          {"-1", "\"'-1\""},
        {"@SUM", "\"'@SUM\""}, {" =1", "\" '=1\""},        {"\t=1", "\"\\x09=1\""},
        {"a;=1", "\"a;'=1\""}, {"a\",=1", "\"a\"\",=1\""}, {"a\n=1", "\"a\\x0a=1\""}};
    for (const auto& [name, cell] : cells) {
        EXPECT_THAT(csv_row("", {.name = name}), HasSubstr("search,," + cell + ","));
    }
}

}  // namespace
}  // namespace noncegrid
