// The audit. A back end filters by an easier test than the target, so its hits are witnesses of its work:
// OpenSSL catches a false one, and their number shows whether it skipped nonces or dropped hits.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/verifier.hpp"

namespace noncegrid {

/// A report after OpenSSL has hashed each of its hits.
struct Inspection {
    /// Why nothing of the report may be used; empty if all its hits are true.
    std::string fault;
    Index covered = 0;
    std::size_t witnesses = 0;
    std::vector<Solution> solutions;
    /// The witness that came nearest to the target.
    std::optional<Attempt> nearest;
};

/// What is wrong with a hit that lies outside the first `covered` indices of the lease, or outside its
/// messages. Empty for any other hit.
std::string stray_hit_fault(const Lease& lease, Index covered, const Hit& hit);

Inspection inspect(const Job& job, Verifier& verifier, const Lease& lease, const ScanReport& report);

/// Whether an honest worker would bring this few witnesses less than once in 10^9 tests.
bool too_few_witnesses(double witnesses, double expected);

/// One worker's witnesses, lease by lease and in total.
class WorkerAudit {
public:
    /// Enters `witnesses` for `hashes` under a filter of `bits` bits. Returns why the worker fails, or
    /// nothing.
    std::optional<std::string> enter(std::size_t witnesses, double hashes, unsigned bits);

    /// Whether only the running total failed, so that leases which were accepted may have been short too.
    bool doubts_earlier_work() const { return doubts_earlier_work_; }

private:
    double witnesses_ = 0;
    double expected_ = 0;
    bool doubts_earlier_work_ = false;
};

/// The work that witnesses prove, whatever a worker claims: each stands for 2^bits hashes.
struct Proof {
    double hashes = 0;
    double variance = 0;

    void add(std::size_t witnesses, unsigned bits);
    /// Half the width of the 95% interval.
    double margin() const;
};

}  // namespace noncegrid
