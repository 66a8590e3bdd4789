// Chooses, from one worker's measured speed, how many hashes its next lease has and how easy its filter is.
// An easier filter gives the audit more witnesses, but each takes time to verify.
#pragma once

#include "job/backend.hpp"

namespace noncegrid {

/// A ratio of two sums, in which older terms fade.
class FadingRatio {
public:
    /// `memory` is the total weight after which a term counts for 1/e.
    explicit FadingRatio(double memory) : memory_(memory) {}

    void add(double amount, double weight);
    /// 0 before anything is added.
    double value() const { return weight_ > 0 ? amount_ / weight_ : 0; }

private:
    double memory_;
    double amount_ = 0;
    double weight_ = 0;
};

class LeaseSizer {
public:
    /// `hash_cost` is Messages::cost().
    LeaseSizer(const BackendInfo& backend, double hash_cost);

    /// Hashes a second, verification included; 0 until a lease has come back.
    double rate() const { return rate_.value(); }
    /// Whether it has worked long enough for `rate` to be believed.
    bool is_warm() const { return seconds_worked_ > 0.1; }
    /// A cluster asks for longer leases as it grows.
    void set_lease_seconds(double seconds) { lease_seconds_ = seconds; }
    void record(double hashes, double seconds, std::size_t witnesses, double verify_seconds);

    /// The hashes for a lease of `seconds`, or of the back end's usual time if that is less. `hit_chance` is
    /// the share of hashes that may be solutions; if it is high the lease is cut, so that they fit in memory.
    double lease_hashes(double seconds, double hit_chance, std::size_t workers) const;

    /// The bits of the filter for a lease of this size: for 4,500 witnesses from 2^32 hashes, 20. A worker
    /// with few `witnesses_so_far` is new, and gets a fuller audit.
    unsigned filter_bits(double hashes, double witnesses_so_far, std::size_t workers) const;

private:
    double first_lease_;
    double lease_seconds_;
    double largest_lease_ = 0;
    double seconds_worked_ = 0;
    FadingRatio rate_;
    FadingRatio seconds_for_each_witness_;
};

}  // namespace noncegrid
