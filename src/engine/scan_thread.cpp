#include "engine/scan_thread.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/start_thread.hpp"
#include "engine/worker_source.hpp"

namespace noncegrid {
namespace {

ScanResult scan_and_inspect(const std::shared_ptr<const Job>& job, Backend& backend,
                            std::optional<Verifier>& verifier, const Lease& lease,
                            const std::stop_token& stop) {
    try {
        if (!verifier) {
            verifier.emplace(job);
        }
        const auto started = Clock::now();
        const ScanReport report = backend.scan(messages_of(job), lease, stop);
        const auto scanned = Clock::now();
        Inspection inspection = inspect(*job, *verifier, lease, report);
        const auto ended = Clock::now();
        return {std::move(inspection), false, Seconds(ended - started).count(),
                Seconds(ended - scanned).count()};
    } catch (const WorkerLeft& gone) {
        return {{gone.what()}, true};
    } catch (const std::exception& failure) {
        return {{*failure.what() != '\0' ? failure.what() : "it failed"}};
    }
}

}  // namespace

struct ScanThread::Inbox {
    std::mutex mutex;
    std::condition_variable_any filled;
    std::optional<Lease> lease;

    std::optional<Lease> wait(const std::stop_token& stop) {
        std::unique_lock lock(mutex);
        filled.wait(lock, stop, [&] { return lease.has_value(); });
        return std::exchange(lease, std::nullopt);
    }
};

ScanThread::ScanThread(std::shared_ptr<const Job> job, std::shared_ptr<Backend> backend,
                       std::function<void(ScanResult)> deliver)
    : inbox_(std::make_shared<Inbox>()) {
    std::promise<void> end;
    ended_ = end.get_future();
    // The thread owns all that it uses, since it may be abandoned.
    thread_ = start_thread([inbox = inbox_, job = std::move(job), backend = std::move(backend),
                            deliver = std::move(deliver),
                            end = std::move(end)](const std::stop_token& stop) mutable {
        std::optional<Verifier> verifier;
        while (const auto lease = inbox->wait(stop)) {
            deliver(scan_and_inspect(job, *backend, verifier, *lease, stop));
        }
        // Freeing a broken device can hang too.
        backend.reset();
        end.set_value();
    });
}

void ScanThread::assign(Lease lease) {
    const std::scoped_lock lock(inbox_->mutex);
    inbox_->lease = std::move(lease);
    inbox_->filled.notify_one();
}

void ScanThread::abandon_at(Clock::time_point deadline) {
    stop();
    if (ended_.wait_until(deadline) != std::future_status::ready) {
        thread_.detach();
    }
}

}  // namespace noncegrid
