#include "engine/lease_sizer.hpp"

#include <algorithm>
#include <cmath>

namespace noncegrid {
namespace {

/// A lease is at most this many times the largest so far, since a rate from a short lease is rough.
constexpr double kLeaseGrowth = 16;
/// These bound the memory that solutions take, however many workers there are.
constexpr double kMostSolutionsInFlight = 16384;
constexpr double kFewestSolutionsInALease = 64;
constexpr double kMostSolutionsInALease = 4096;

// Audits are sized in witnesses for each lease.

/// Enough to catch a shortfall of a sixth 99 times in 100, after rounding to a whole number of filter bits.
constexpr double kFullAudit = 4500;
/// Enough to catch a shortfall of half. Short leases get this many if that takes under kLeastAuditSeconds,
/// and under kAuditShareOfShortLease of their time.
constexpr double kSmallAudit = 320;
constexpr double kAuditShareOfShortLease = 0.03;
/// Enough to catch a worker that reports nothing, however short the lease.
constexpr double kTinyAudit = 32;
constexpr double kLeastAuditSeconds = 2e-4;
/// A new worker is audited in full if that takes under this long, so that a faulty one is caught before any
/// of its work is accepted.
constexpr double kFirstAuditSeconds = 3e-3;
/// The share of a worker's time that verifying its witnesses may take in long leases.
constexpr double kAuditShareOfWorker = 0.004;
/// In a big cluster, all audits together take this share of one core.
constexpr double kAuditShareOfController = 0.4;

/// A first guess at the verifier's speed, until it has been measured.
constexpr double kSecondsForEachVerifiedBlock = 1e-7;

}  // namespace

void FadingRatio::add(double amount, double weight) {
    const double kept = std::exp(-weight / memory_);
    amount_ = amount_ * kept + amount;
    weight_ = weight_ * kept + weight;
}

LeaseSizer::LeaseSizer(const BackendInfo& backend, double hash_cost)
    : first_lease_(std::max(1.0, backend.first_lease / hash_cost)),
      lease_seconds_(backend.lease_seconds),
      rate_(2),
      seconds_for_each_witness_(4 * kFullAudit) {
    seconds_for_each_witness_.add((3 + hash_cost) * kSecondsForEachVerifiedBlock, 1);
}

void LeaseSizer::record(double hashes, double seconds, std::size_t witnesses, double verify_seconds) {
    rate_.add(hashes, seconds);
    seconds_worked_ += seconds;
    largest_lease_ = std::max(largest_lease_, hashes);
    if (witnesses > 0) {
        seconds_for_each_witness_.add(verify_seconds, static_cast<double>(witnesses));
    }
}

double LeaseSizer::lease_hashes(double seconds, double hit_chance, std::size_t workers) const {
    const double by_time = rate() > 0 ? std::min({std::max(rate() * seconds, first_lease_),
                                                  rate() * lease_seconds_, kLeaseGrowth * largest_lease_})
                                      : first_lease_;
    const double solutions = std::clamp(kMostSolutionsInFlight / static_cast<double>(workers),
                                        kFewestSolutionsInALease, kMostSolutionsInALease);
    return std::min(by_time, solutions / hit_chance);
}

unsigned LeaseSizer::filter_bits(double hashes, double witnesses_so_far, std::size_t workers) const {
    const auto affordable = [&](double seconds) { return seconds / seconds_for_each_witness_.value(); };
    const double share =
        std::min(kAuditShareOfWorker, kAuditShareOfController / static_cast<double>(workers));
    const double first_audit = std::min(kFullAudit, affordable(kFirstAuditSeconds));
    double wanted = std::min(kSmallAudit, affordable(kLeastAuditSeconds));
    if (rate() > 0) {
        const double seconds = hashes / rate();
        wanted = std::min(wanted, std::max(kTinyAudit, affordable(kAuditShareOfShortLease * seconds)));
        wanted = std::max(wanted, affordable(share * seconds));
    }
    if (witnesses_so_far < first_audit / 2) {
        wanted = std::max(wanted, first_audit);
    }
    return static_cast<unsigned>(
        std::max(0.0, std::round(std::log2(hashes / std::clamp(wanted, 1.0, kFullAudit)))));
}

}  // namespace noncegrid
