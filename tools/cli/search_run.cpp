#include "tools/cli/search_run.hpp"

#include <future>
#include <thread>

namespace noncegrid::cli {

SearchRun::SearchRun(Request request, Observer observer, Seconds patience)
    : controller_(std::make_unique<Controller>(std::move(request), std::move(observer),
                                               ControllerOptions{.handle_signals = true})),
      patience_(patience) {}

SearchRun::~SearchRun() {
    std::packaged_task<void()> dispose(
        [controller = std::move(controller_)]() mutable { controller.reset(); });
    const std::future<void> disposed = dispose.get_future();
    std::thread(std::move(dispose)).detach();
    disposed.wait_for(patience_);
}

}  // namespace noncegrid::cli
