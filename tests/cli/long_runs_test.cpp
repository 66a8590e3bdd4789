// Signals, checkpoints, progress and forecasts, through the executable.
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/cli/shell.hpp"
#include "verify/hasher.hpp"

namespace noncegrid::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kSearchAbc = "noncegrid search text --prefix abc --backend cpu --threads 2 ";

std::vector<nlohmann::json> records_in(const std::string& output) {
    std::vector<nlohmann::json> records;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line);) {
        records.push_back(nlohmann::json::parse(line));
    }
    return records;
}

class LongRun : public InShell {
protected:
    /// Starts a search that writes to the files out and err, and signals it once `ready` succeeds.
    ProgramResult signal_when(const std::string& search, const std::string& ready,
                              const std::string& signal) const {
        const int status =
            shell("touch out err; " + search + " --time-limit 60s >out 2>err & until " + ready +
                  " || ! kill -0 $!; do sleep 0.02; done; kill -" + signal + " $!; wait $!")
                .status;
        return {status, read("out"), read("err")};
    }

    nlohmann::json saved() const {
        const Bytes file = read("saved");
        return nlohmann::json::parse(file.substr(file.find('\n')));
    }
};

TEST_F(LongRun, StopsOnASignalSavesAndShowsTheBestHash) {
    for (const auto& [signal, status] : {std::pair{"INT", 130}, {"TERM", 143}, {"HUP", 129}}) {
        shell("rm -f saved");
        const ProgramResult result =
            signal_when("env --default-signal=HUP " + kSearchAbc + "--zero-bits 90 --json --checkpoint saved",
                        "grep -qs nearest saved", signal);
        EXPECT_EQ(result.status, status);
        const nlohmann::json summary = records_in(result.output).at(0);
        EXPECT_EQ(summary["status"], "interrupted");
        EXPECT_EQ(summary["hashes"], saved()["hashes"]);
        const auto best = openssl_hash(HashKind::sha256, "abc" + summary["best"]["index"].get<std::string>());
        EXPECT_THAT(result.errors, HasSubstr("best hash so far: " + best.hex()));
        EXPECT_EQ(summary["best"]["nonce"], summary["best"]["index"]);
        EXPECT_THAT(result.errors, HasSubstr(std::to_string(best.leading_zero_bits()) + " zero bits; nonce " +
                                             summary["best"]["nonce"].get<std::string>()));
        EXPECT_EQ(shell("echo saved*").output, "saved\n");
    }
}

TEST_F(LongRun, GoesOnAfterAHangupUnderNohup) {
    EXPECT_EQ(shell("nohup " + kSearchAbc +
                    "--zero-bits 90 --checkpoint saved --time-limit 60s 2>err & "
                    "until [ -e saved ] || ! kill -0 $!; do sleep 0.02; done; kill -HUP $!; sleep 0.1; kill "
                    "$!; wait $!")
                  .status,
              143);
}

TEST_F(LongRun, LosesNoSignalAtRandomMomentsOfAnyLongCommand) {
    // How fast they stop depends on the machine's load, so that is not judged here.
    const ProgramResult result =
        shell(R"(python3 "$SOURCE/tools/signal-soak" noncegrid --signals 14 --limit 30)");
    EXPECT_EQ(result.status, 0) << result.output << result.errors;
    EXPECT_THAT(result.output, HasSubstr("14 signals, 0 lost"));
}

TEST_F(LongRun, StatusShowsACheckpointWhileItsSearchRuns) {
    signal_when(kSearchAbc + "--best --checkpoint saved",
                "noncegrid status saved --json 2>/dev/null | grep best >seen", "INT");
    const nlohmann::json status = records_in(read("seen")).at(0);
    EXPECT_GT(status["solutions"], 0);
    EXPECT_EQ(status["best"]["hash"],
              openssl_hash(HashKind::sha256, "abc" + status["best"]["nonce"].get<std::string>()).hex());
    EXPECT_THAT(shell("noncegrid status saved").output,
                HasSubstr("(" + saved()["hashes"].get<std::string>() + " nonces)"));
}

TEST_F(LongRun, StatusShowsWhatACheckpointOfTheFirstReleaseHoldsAndRefusesOtherFiles) {
    EXPECT_THAT(
        shell(R"(noncegrid status --json "$SOURCE/tests/fixtures/release-1.0/best.checkpoint")").output,
        HasSubstr(R"("hashes":"462848","solutions":18,"best":{"index":"443797"})"));
    const ProgramResult refused = shell("echo my notes >notes; noncegrid status notes");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors, HasSubstr("notes: it is not a noncegrid checkpoint"));
}

TEST_F(LongRun, ShowsAHeadersBestNonceAsANumber) {
    const auto best = records_in(shell("noncegrid search header " + std::string(160, '0') +
                                       " --zero-bits 90 --count 999 --json")
                                     .output)
                          .at(0)["best"];
    EXPECT_EQ(best["nonce"], best["index"]);
}

TEST_F(LongRun, StartsNoStampAfterTheTimeLimitAndNamesThoseItLeft) {
    const ProgramResult result =
        shell("noncegrid search hashcash r{1..300} --zero-bits 64 --backend cpu --time-limit 100ms --json");
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(records_in(result.output).size(), 1U);
    EXPECT_THAT(result.errors,
                testing::ContainsRegex("--time-limit left 300 unsolved: .r1., .r2.,.* up to .r300."));
}

TEST_F(LongRun, ResumesInAboutTheMemoryThatWritingTook) {
    const std::string script =
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)";
    const std::string search = "ASAN_OPTIONS=quarantine_size_mb=1 python3 -c '" + script + "' " + kSearchAbc +
                               "--zero-bits 0 --all --count 120000 --quiet --checkpoint saved >";
    const double writing = std::stod(shell(search + "first").errors);
    EXPECT_LT(std::stod(shell(search + "second").errors), 1.3 * writing);
    EXPECT_EQ(shell("cmp first second && wc -l <second").output, "120000\n");
}

TEST_F(LongRun, KeepsACheckpointsPermissionsAndRefusesAHugeOneUnread) {
    const std::string search = kSearchAbc + "--zero-bits 90 --time-limit 50ms --checkpoint saved; ";
    EXPECT_EQ(shell("umask 022; " + search + "chmod 600 saved; " + search + "stat -c %a saved").output,
              "600\n");
    const ProgramResult huge = shell("truncate -s 1T saved; " + search);
    EXPECT_EQ(huge.status, 2);
    EXPECT_THAT(huge.errors, HasSubstr("512 MiB"));
}

TEST_F(LongRun, AnswersOrExitsWithThreeInTooLittleMemory) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer needs terabytes of address space";
#endif
    for (int kib = 60'000; kib < 200'000; kib += 7'000) {
        const ProgramResult result = shell("ulimit -v " + std::to_string(kib) +
                                           "; timeout -s KILL 60 noncegrid search text --prefix abc "
                                           "--zero-bits 20 --backend cpu --threads 16");
        // 127 is the loader's, which could not map a library.
        EXPECT_THAT(result.status, testing::AnyOf(0, 3, 127)) << kib << " KiB: " << result.errors;
    }
}

TEST_F(LongRun, StopsOnASignalThoughNobodyReadsItsOutput) {
    // The pipe is full from the start. With 1 bit the signal comes in a write, and with 90 before the first.
    for (const char* bits : {"1", "90"}) {
        const ProgramResult result = shell(
            "rm -f pipe saved; mkfifo pipe; exec 3<>pipe; dd if=/dev/zero of=pipe oflag=nonblock; timeout -s "
            "KILL 30 " +
            kSearchAbc + "--all --json --checkpoint saved --zero-bits " + bits +
            " >pipe & until [ -e saved ] || ! kill -0 $!; do sleep 0.02; done; sleep 0.2; kill $!; wait $!");
        EXPECT_EQ(result.status, 143) << bits;
        EXPECT_THAT(result.errors, HasSubstr("stopped with"));
    }
}

TEST_F(LongRun, EndsInTheUninterruptedSolutionsAfterAKill) {
    const std::string search = kSearchAbc + "--zero-bits 16 ";
    ASSERT_EQ(
        signal_when(search + "--all --checkpoint saved", "grep -qs '\"solutions\":..0' saved", "KILL").status,
        137);
    const std::string more = "--solutions " + std::to_string(saved()["solutions"].size() + 20);
    const ProgramResult resumed = shell(search + more + " --checkpoint saved");
    EXPECT_THAT(resumed.errors, HasSubstr("resuming after"));
    EXPECT_EQ(resumed.output, shell(search + more).output);
}

TEST_F(LongRun, KeepsTheLastGoodCheckpointWhenTheDiskIsFull) {
    // The first save fits in the 1 KiB that a file may take, and none with solutions does.
    const std::string search = kSearchAbc + "--zero-bits 4 --all --count 8000";
    const ProgramResult full = shell("ulimit -f 1; " + search + " --checkpoint saved");
    EXPECT_EQ(full.status, 3);
    EXPECT_THAT(full.errors, HasSubstr("the last good checkpoint is kept"));
    EXPECT_EQ(shell("echo saved*").output, "saved\n");
    const ProgramResult resumed = shell(search + " --checkpoint saved");
    EXPECT_EQ(resumed.status, 0);
    EXPECT_EQ(resumed.output, shell(search).output);
}

TEST_F(LongRun, PrintsProgressRecordsWithAProvedRate) {
    const auto records = records_in(
        signal_when(kSearchAbc + "--zero-bits 90 --json --progress", "[ $(wc -l <out) -ge 2 ]", "INT")
            .output);
    ASSERT_GE(records.size(), 3U);
    const nlohmann::json& progress = records[1];
    EXPECT_EQ(progress["type"], "progress");
    EXPECT_EQ(progress["devices"][0]["hashes"], progress["hashes"]);
    const double hashes = std::stod(progress["hashes"].get<std::string>());
    EXPECT_NEAR(progress["chance"].get<double>() * 0x1p90 / hashes, 1, 1e-6);
    const double margin =
        progress["proved_interval"][1].get<double>() - progress["proved_interval"][0].get<double>();
    EXPECT_NEAR(progress["proved_hashes_per_second"], progress["hashes_per_second"], 2 * margin);
    EXPECT_FALSE(progress.contains("fraction_done"));
    EXPECT_EQ(records.back()["type"], "summary");
}

TEST_F(LongRun, FitsWholePartsOfItsLiveLineToTheTerminal) {
    const auto screen = [&](const std::string& columns) {
        return shell(
                   "rm -f screen; touch screen; { for _ in {1..1500}; do grep -q 'H/s |' screen && break; "
                   "sleep 0.02; done; printf '\\3'; } | "
                   "TERM=xterm NO_COLOR=1 SHELL=/bin/sh script -qc 'stty cols " +
                   columns + "; exec " + kSearchAbc +
                   "--zero-bits 60 --time-limit 60s' /dev/null >screen; cat screen")
            .output;
    };
    EXPECT_THAT(screen("120"), testing::ContainsRegex("% \\| expected [^|]* \\| best [0-9]+ bits\x1b\\[K"));
    const std::string narrow = screen("34");
    EXPECT_THAT(narrow, testing::ContainsRegex("\rcpu [0-9.]+ .?H/s \\| [0-9.]+ .? ?tried\x1b\\[K"));
    EXPECT_THAT(narrow, HasSubstr("info: stopped"));
}

TEST_F(LongRun, SaysOnceThatASearchWillTakeYears) {
    const std::string errors =
        signal_when(kSearchAbc + "--zero-bits 70", "grep -q expected err", "INT").errors;
    EXPECT_THAT(errors, testing::ContainsRegex("expected time: [0-9,]+ years\n"));
    EXPECT_EQ(errors.find("expected time"), errors.rfind("expected time"));
    EXPECT_THAT(errors, Not(HasSubstr("\x1b")));
}

TEST_F(LongRun, ForecastsNoYearsForRecordsUnderATimeLimit) {
    const std::string errors = shell(kSearchAbc + "--best --count 2^60 --time-limit 1s").errors;
    EXPECT_THAT(errors, HasSubstr("time limit reached"));
    EXPECT_THAT(errors, Not(HasSubstr("expected time")));
}

TEST_F(LongRun, SaysThatARangeIsUnlikelyToHoldASolution) {
    EXPECT_THAT(shell(kSearchAbc + "--zero-bits 19 --count 1024").errors,
                HasSubstr("this range holds a solution with probability 0.2%"));
    EXPECT_THAT(shell(kSearchAbc + "--zero-bits 9 --count 1024").errors, Not(HasSubstr("probability")));
}

TEST_F(LongRun, GivesNoOddsAgainstAKnownPreimage) {
    const ProgramResult result =
        shell(kSearchAbc + "--length 4 --starts-with " + openssl_hash(HashKind::sha256, "abc4711").hex());
    EXPECT_THAT(result.output, testing::StartsWith("4711\t"));
    EXPECT_THAT(result.errors, Not(HasSubstr("probability")));
}

}  // namespace
}  // namespace noncegrid::test
