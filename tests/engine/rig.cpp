#include "tests/engine/rig.hpp"

namespace noncegrid::test {

Job counter_job(unsigned zero_bits, std::size_t messages) {
    Job job{{.spaces = {NonceSpace::counter(Alphabet::named("digits"))}},
            Target::leading_zeros(32, zero_bits)};
    for (std::size_t id = 0; id < messages; ++id) {
        job.messages.prefixes.push_back("m" + std::to_string(id) + ":");
    }
    return job;
}

Request request_for(Job job, Index count, Goal goal, ShardChoice shard) {
    return {std::make_shared<const Job>(std::move(job)), Shard({0, count - 1}, shard), goal};
}

std::vector<Hit> true_solutions(const Request& request) {
    const Job& job = *request.job;
    std::vector<Hit> solutions;
    for (MessageId id = 0; id < job.messages.prefixes.size(); ++id) {
        const Lease whole{{id}, request.shard.range(), job.target.implied_filter()};
        for (const Hit& hit : openssl_hits(job.messages, whole)) {
            if (request.shard.position_of(hit.index)) {
                solutions.push_back(hit);
            }
        }
    }
    return solutions;
}

std::vector<Hit> hits_of(std::span<const Solution> solutions) {
    std::vector<Hit> hits;
    for (const Solution& solution : solutions) {
        hits.push_back(solution.hit());
    }
    return hits;
}

std::shared_ptr<Backend> backend_of(std::string device, ScanFunction scan) {
    struct FunctionBackend : Backend {
        BackendInfo info(HashKind /*hash*/) const override { return {"cuda", name, "mock"}; }
        ScanReport scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                        const std::stop_token& stop) override {
            return function(messages, lease, stop);
        }

        std::string name;
        ScanFunction function;
    };
    const auto backend = std::make_shared<FunctionBackend>();
    backend->name = std::move(device);
    backend->function = std::move(scan);
    return backend;
}

std::shared_ptr<Backend> mock_backend(std::string device, Tamper tamper) {
    return backend_of(std::move(device), [tamper = std::move(tamper)](const auto& messages,
                                                                      const Lease& lease, const auto& stop) {
        ScanReport report{lease.range.size(), openssl_hits(*messages, lease)};
        if (tamper) {
            tamper(lease, report, stop);
        }
        return report;
    });
}

Transcript run_search(const Request& request, Workforce workforce, Timeouts timeouts, Observer observer,
                      const SavedState* earlier) {
    Transcript transcript;
    observer.on_solutions = [&](const Request&, std::span<const Solution> solutions) {
        const std::vector<Hit> hits = hits_of(solutions);
        transcript.shown.insert(transcript.shown.end(), hits.begin(), hits.end());
    };
    observer.notify = [&](Severity severity, const std::string& text) {
        transcript.warnings += severity == Severity::warning ? text + "\n" : "";
    };
    Engine engine(timeouts);
    transcript.outcome = engine
                             .submit(request, std::move(observer), std::move(workforce),
                                     earlier != nullptr ? std::optional(*earlier) : std::nullopt)
                             .wait();
    return transcript;
}

}  // namespace noncegrid::test
