// Maps errors to exit statuses.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/numbers.hpp"
#include "base/system.hpp"
#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/signals.hpp"
#include "gpu/compiler.hpp"
#include "opencl/survey.hpp"

namespace noncegrid::cli {
namespace {

int run_command_line(std::span<char*> words) {
    constexpr int failure_status = 3;
    int usage_status = 2;
    try {
        const Command root = root_command(words.empty() ? "" : words[0]);
        const Invocation invocation = find_command(root, {words.begin(), words.end()});
        blank_secrets(*invocation.command, words);
        usage_status = invocation.command->usage_status;
        const int status = invoke(root, invocation);
        return caught_signal() != 0 ? 128 + caught_signal() : status;
    } catch (const OutputClosed&) {
        show_status({});
        return 128 + (caught_signal() != 0 ? caught_signal() : SIGPIPE);
    } catch (const InputError& error) {
        log_error(error.what());
        return usage_status;
    } catch (const std::bad_alloc&) {
        log_error("out of memory");
    } catch (const std::exception& error) {
        log_error(error.what());
    }
    // A command with a status of its own has it for every failure.
    return usage_status == 2 ? failure_status : usage_status;
}

/// A short run may end while its GPU kernel is being compiled. Unless a signal asks for haste, the kernel
/// gets time to reach the cache, so that the next run has it.
void save_unfinished_kernels() {
    const auto deadline = Clock::now() + std::chrono::seconds(5);
    while (gpu::cache_awaits_an_image() && caught_signal() == 0 && Clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

/// A file opened later would take a closed stream's number, and get its output. These stand-ins refuse all
/// use.
void fill_closed_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

/// glibc reserves 64 MiB of addresses for each thread's heap. Where `ulimit -v` refuses that, it asks again
/// at every allocation, and a search crawls.
void share_one_heap_if_addresses_are_limited() {
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        share_one_heap();
    }
}

}  // namespace
}  // namespace noncegrid::cli

int main(int argc, char** argv) {
    noncegrid::cli::fill_closed_streams();
    noncegrid::cli::share_one_heap_if_addresses_are_limited();
    // PoCL, an OpenCL driver for CPUs, would compile each kernel again for each size of launch.
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", /*overwrite=*/0);
    noncegrid::opencl::forestall_pocl();
    // Both become errors from write(), so that a checkpoint is still saved.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    const int status = noncegrid::cli::run_command_line({argv + 1, argv + argc});
    // Higher statuses are errors, signals and closed pipes.
    if (status <= 1) {
        noncegrid::cli::save_unfinished_kernels();
    }
    // All output is written by now. A thread may still be inside the compiler or a hung device, so no
    // destructors run.
    std::_Exit(status);
}
