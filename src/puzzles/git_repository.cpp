#include "puzzles/git_repository.hpp"

#include <fmt/core.h>

#include "base/error.hpp"

namespace noncegrid {
namespace {

/// The line of git's complaint that gives the cause; hints may come before and after it.
std::string git_complaint(const ProgramResult& result) {
    std::string_view text = trim(result.errors);
    for (const std::string_view label : {"error: ", "fatal: "}) {
        if (const std::size_t at = text.find(label); at != std::string_view::npos) {
            text.remove_prefix(at + label.size());
            break;
        }
    }
    return text.empty() ? fmt::format("git ended with status {}", result.status)
                        : printable(text.substr(0, text.find('\n')));
}

}  // namespace

ProgramResult GitRepository::git(std::vector<std::string> arguments, ByteView input) const {
    arguments.insert(arguments.begin(), {"git", "-C", folder_});
    return run_program(arguments, input, kMaxMessageBytes);
}

std::string GitRepository::resolve(const std::string& revision, const std::string& option) const {
    // git would read the first as an option and the second as a commit to leave out.
    if (revision.starts_with('-') || revision.starts_with('^')) {
        throw InputError(fmt::format("{} is not a revision", quote(revision)));
    }
    std::vector<std::string> arguments{"rev-parse", "--verify", "--quiet", revision};
    if (!option.empty()) {
        arguments.insert(arguments.end() - 1, option);
    }
    const ProgramResult result = git(arguments);
    // A reflog that is too short ends git with 128, but silently.
    if (result.status == 1 || (result.status != 0 && result.errors.empty())) {
        throw InputError(fmt::format("{} names no commit in this repository", quote(revision)));
    }
    if (result.status != 0) {
        throw InputError(
            fmt::format("can't read {} from a git repository: {}", quote(revision), git_complaint(result)));
    }
    return std::string(trim(result.output));
}

Commit GitRepository::read_commit(const std::string& revision) const {
    const std::string id = resolve(revision);
    const ProgramResult result = git({"--no-replace-objects", "cat-file", "commit", id});
    if (result.output.size() > kMaxMessageBytes) {
        throw InputError(fmt::format("the commit {} is larger than the limit of {} MiB", quote(revision),
                                     kMaxMessageBytes >> 20));
    }
    if (result.status != 0) {
        throw InputError(
            fmt::format("can't read {} as a commit: {}", quote(revision), git_complaint(result)));
    }
    const bool is_sha1 = id.size() == 2 * traits(HashKind::sha1).digest_bytes();
    return {is_sha1 ? HashKind::sha1 : HashKind::sha256, result.output};
}

BranchTip GitRepository::branch_at(const std::string& revision, const Digest& commit) const {
    std::string ref = ref_name(revision);
    if (ref.empty()) {
        ref = ref_name("HEAD");
    }
    if ((ref != "HEAD" && !ref.starts_with("refs/heads/")) || resolve(ref) != commit.hex()) {
        throw InputError(fmt::format(
            "{} is neither a branch nor the commit at HEAD, so there is nothing to move", quote(revision)));
    }
    return {ref, commit};
}

void GitRepository::write_commit(const Commit& commit) const {
    // Without --literally, newer gits refuse oddities that the original commit already had.
    const ProgramResult result =
        git({"hash-object", "-t", "commit", "-w", "--literally", "--stdin"}, commit.text);
    if (result.status != 0) {
        throw ResourceError("git can't write the commit: " + git_complaint(result));
    }
    if (trim(result.output) != commit.id().hex()) {
        throw ResourceError(fmt::format("git stored the commit as {}, not {}", quote(trim(result.output)),
                                        commit.id().hex()));
    }
}

void GitRepository::move_branch(BranchTip& tip, const Digest& to) const {
    const auto refuse = [&](const std::string& cause) {
        return ResourceError(fmt::format("the commit {} is written, but {} was not moved: {}", to.hex(),
                                         printable(tip.ref), cause));
    };
    if (tip.ref == "HEAD" && ref_name("HEAD") != "HEAD") {
        throw refuse("it is no longer detached");
    }
    const ProgramResult result = git({"update-ref", "--no-deref", "--create-reflog", "-m", "noncegrid: amend",
                                      tip.ref, to.hex(), tip.commit.hex()});
    if (result.status != 0) {
        throw refuse(git_complaint(result));
    }
    tip.commit = to;
    tip.has_moved = true;
}

}  // namespace noncegrid
