// The options of the `git` puzzle.
#include <memory>

#include "puzzles/git_repository.hpp"
#include "search/puzzle_command.hpp"
#include "search/target_options.hpp"

namespace noncegrid {
namespace {

std::string read_revision(const Arguments& arguments) {
    return arguments.inputs.empty() ? "HEAD" : std::string(trim(arguments.inputs[0]));
}

/// With --amend, notes in `amended` where the branch stands before the search.
Puzzle make_git(const Arguments& arguments, std::optional<BranchTip>& amended) {
    arguments.allow_one_of({"amend", "all", "solutions"});
    const GitRepository repository;
    const std::string revision = read_revision(arguments);
    const Commit commit = repository.read_commit(revision);
    if (arguments.has("amend")) {
        amended = naming("--amend", [&] { return repository.branch_at(revision, commit.id()); });
    }
    return git_puzzle(commit, require_target(arguments, commit.hash));
}

void deliver_commit(const Arguments& arguments, const Messages& messages, const Solution& solution,
                    std::optional<BranchTip>& amended) {
    const GitRepository repository;
    repository.write_commit(solved_commit(messages, solution));
    if (amended) {
        const Digest before = amended->commit;
        const bool is_first_move = !amended->has_moved;
        repository.move_branch(*amended, solution.hash());
        // With --best the branch moves many times, which buries the original in the reflog.
        if (is_first_move) {
            arguments.notify(Severity::info, printable(amended->ref) + " was at " + before.hex());
        }
    }
}

Verdict verify_given_commit(const Arguments& arguments) {
    const Commit commit = GitRepository().read_commit(read_revision(arguments));
    return verify_commit(commit, require_target(arguments, commit.hash));
}

}  // namespace

PuzzleCommand git_command() {
    const Input input{"REV", "A commit of the current repository (default: HEAD)"};
    const auto amended = std::make_shared<std::optional<BranchTip>>();
    return {
        .name = "git",
        .summary = "A git commit with a chosen id",
        .input = input,
        .groups = {{"Branch",
                    {{"amend", "", "Move the branch to the new commit (default: only write the commit)"}}},
                   search_target_options()},
        .example = "--starts-with c0ffee --amend",
        .make = [amended](const Arguments& arguments,
                          const std::string& /*memo*/) { return make_git(arguments, *amended); },
        .deliver = [amended](
                       const Arguments& arguments, const Messages& messages,
                       const Solution& solution) { deliver_commit(arguments, messages, solution, *amended); },
        .verify_input = input,
        .verify_groups = {target_options()},
        .verify_example = "HEAD --starts-with c0ffee",
        .verify = verify_given_commit};
}

}  // namespace noncegrid
