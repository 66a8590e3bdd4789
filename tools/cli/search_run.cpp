#include "tools/cli/search_run.hpp"

#include <future>
#include <thread>

#include "tools/cli/output.hpp"

namespace noncegrid::cli {

SearchRun::SearchRun(Request request, Observer observer, Seconds patience)
    : controller_(std::make_unique<Controller>(std::move(request), std::move(observer),
                                               ControllerOptions{.handle_signals = true})),
      patience_(patience) {
    give_up_stalled_reader_when([this] { return controller_->signalled(); });
}

SearchRun::~SearchRun() {
    give_up_stalled_reader_when({});
    std::packaged_task<void()> dispose(
        [controller = std::move(controller_)]() mutable { controller.reset(); });
    const std::future<void> disposed = dispose.get_future();
    try {
        std::thread(std::move(dispose)).detach();
    } catch (const std::system_error&) {
        // With no thread to be had, the task was dropped here, and the controller with it.
        return;
    }
    disposed.wait_for(patience_);
}

}  // namespace noncegrid::cli
