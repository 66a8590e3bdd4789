// What the engine's tests share: small jobs, their solutions by OpenSSL, and back ends that misbehave.
#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "engine/engine.hpp"
#include "tests/support/exact_hits.hpp"

namespace noncegrid::test {

inline constexpr Goal kAll{.solutions = std::nullopt};

/// SHA-256 of "m0:", "m1:", … and a decimal counter.
Job counter_job(unsigned zero_bits, std::size_t messages = 1);
Request request_for(Job job, Index count, Goal goal = kAll, ShardChoice shard = {});

/// Every solution of the request's shard, by message and then by index.
std::vector<Hit> true_solutions(const Request& request);
std::vector<Hit> hits_of(std::span<const Solution> solutions);

using ScanFunction =
    std::function<ScanReport(const std::shared_ptr<const Messages>&, const Lease&, const std::stop_token&)>;
using Tamper = std::function<void(const Lease&, ScanReport&, const std::stop_token&)>;

std::shared_ptr<Backend> backend_of(std::string device, ScanFunction scan);
/// Hashes with OpenSSL, and lets `tamper` change each report.
std::shared_ptr<Backend> mock_backend(std::string device, Tamper tamper = {});

inline WorkerSpec mock(const std::string& device, Tamper tamper = {}) {
    return worker_on(mock_backend(device, std::move(tamper)));
}

/// A worker that its engine keeps.
inline WorkerSpec named(std::string name, WorkerSpec spec) {
    spec.name = std::move(name);
    return spec;
}

/// Loses too few hits for the audit of one lease to notice; only the running total does.
inline void drop_one_in_25(const Lease& /*lease*/, ScanReport& report, const std::stop_token& /*stop*/) {
    std::erase_if(report.hits, [](const Hit& hit) { return hit.index % 25 == 0; });
}

struct Transcript {
    Outcome outcome;
    std::vector<Hit> shown;
    /// One on each line.
    std::string warnings;
};

/// Runs one search on a new engine. The transcript takes over the observer's `on_solutions` and `notify`.
Transcript run_search(const Request& request, Workforce workforce, Timeouts timeouts = {},
                      Observer observer = {}, const SavedState* earlier = nullptr);

template <class Expected = InputError>
auto throws_with(const std::string& words) {
    return testing::ThrowsMessage<Expected>(testing::HasSubstr(words));
}

}  // namespace noncegrid::test
