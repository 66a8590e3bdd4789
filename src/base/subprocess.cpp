#include "base/subprocess.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/error.hpp"
#include "base/files.hpp"

namespace noncegrid {
namespace {

constexpr std::size_t kMostErrorBytes = 1 << 16;

[[noreturn]] void fail_to_run(const std::string& program) {
    throw ResourceError(fmt::format("can't run {}: {}", printable(program), errno_text()));
}

/// A file in memory, open at its start; none on failure. Unlike a pipe, it never makes either side wait.
FileDescriptor memory_file(ByteView content) {
    FileDescriptor file(memfd_create("noncegrid", MFD_CLOEXEC));
    const bool filled = file && (content.empty() || pwrite(file.get(), content.data(), content.size(), 0) ==
                                                        std::ssize(content));
    return filled ? std::move(file) : FileDescriptor();
}

/// Reads to the end, or until it has more than `limit` bytes.
Bytes read_past(const FileDescriptor& file, std::size_t limit) {
    Bytes content;
    std::array<char, 1 << 14> chunk{};
    while (content.size() <= limit) {
        const ssize_t count = read(file.get(), chunk.data(), chunk.size());
        if (count == 0 || (count < 0 && errno != EINTR)) {
            break;
        }
        content.append(chunk.data(), std::max<ssize_t>(count, 0));
    }
    return content;
}

/// Gives a child its three standard streams, with no signal blocked and SIGPIPE fatal, whatever the caller
/// set.
class Spawner {
public:
    explicit Spawner(const std::array<int, 3>& streams) {
        posix_spawn_file_actions_init(&actions_);
        for (int stream = 0; stream < 3; ++stream) {
            posix_spawn_file_actions_adddup2(&actions_, streams[stream], stream);
        }
        posix_spawnattr_init(&attributes_);
        sigset_t signals;
        sigemptyset(&signals);
        posix_spawnattr_setsigmask(&attributes_, &signals);
        sigaddset(&signals, SIGPIPE);
        posix_spawnattr_setsigdefault(&attributes_, &signals);
        posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    }
    Spawner(const Spawner&) = delete;
    Spawner& operator=(const Spawner&) = delete;
    ~Spawner() {
        posix_spawnattr_destroy(&attributes_);
        posix_spawn_file_actions_destroy(&actions_);
    }

    pid_t spawn(std::vector<std::string>& arguments) const {
        std::vector<char*> pointers(arguments.size() + 1);
        std::transform(arguments.begin(), arguments.end(), pointers.begin(),
                       [](std::string& argument) { return argument.data(); });
        pid_t child = 0;
        const int error =
            posix_spawnp(&child, pointers[0], &actions_, &attributes_, pointers.data(), environ);
        if (error != 0) {
            errno = error;
            fail_to_run(arguments[0]);
        }
        return child;
    }

private:
    posix_spawn_file_actions_t actions_{};
    posix_spawnattr_t attributes_{};
};

}  // namespace

ProgramResult run_program(std::vector<std::string> arguments, ByteView input, std::size_t output_limit) {
    const FileDescriptor input_file = memory_file(input);
    const FileDescriptor error_file = memory_file({});
    std::array<int, 2> ends{};
    if (!input_file || !error_file || pipe2(ends.data(), O_CLOEXEC) != 0) {
        fail_to_run(arguments[0]);
    }
    ProgramResult result;
    pid_t child = 0;
    {
        const FileDescriptor reader(ends[0]);
        {
            const FileDescriptor writer(ends[1]);
            child = Spawner({input_file.get(), writer.get(), error_file.get()}).spawn(arguments);
        }
        result.output = read_past(reader, output_limit);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            fail_to_run(arguments[0]);
        }
    }
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    lseek(error_file.get(), 0, SEEK_SET);
    result.errors = read_past(error_file, kMostErrorBytes);
    return result;
}

}  // namespace noncegrid
