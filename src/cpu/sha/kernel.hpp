// The tuned code for SHA-1 and SHA-2, which stands in for the general lane kernel. It hashes a group of x
// against a group of y, lane by lane. One axis lies across the lanes; a single value of the other is spread
// to all of them.
//
// Like the files of ../kernels, it is compiled for one instruction set, and must keep to lane_kernel.hpp's
// rule.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "hashes/hash_kind.hpp"

namespace noncegrid {

inline constexpr std::size_t kShaBlockWords = 16;
inline constexpr std::size_t kMostLanes = 32;
/// The values that are prepared at once for the axis across the lanes. Their states fit the L1 cache.
inline constexpr std::size_t kTileValues = 512;

/// A launch's shape and constants. The live block is the first of the window with a digit of y.
struct ShaTask {
    bool x_across_lanes = true;
    /// The live block is the second, so the first is hashed once for each x.
    bool has_early_block = false;
    /// The live block is the first of two.
    bool has_late_block = false;
    /// The live block's schedule depends on y alone.
    bool shares_schedule = false;
    bool hashes_twice = false;
    /// Bit w is set if y may change word w of the live block. Never 0.
    std::uint32_t y_words = 1;
    std::size_t first_y_word = 0;

    Block second_block{};
    /// W + K for each round of each tail block, in the hash's own words.
    const void* tail_inputs = nullptr;
    std::size_t tail_blocks = 0;

    DigestWords mask{};
    DigestWords value{};
    /// The digest word that the hot loop tests. The others are tested only where it passes.
    std::size_t probe = 0;
};

/// A value of one axis for each lane.
struct Seeds {
    /// Bit w is set if `digits[w]` is in use; the other rows are zero.
    std::uint32_t digit_words = 0;
    /// What the digits add to each word of the window, by word and lane.
    std::array<std::array<std::uint64_t, kMostLanes>, 2 * kShaBlockWords> digits{};
    /// For x: each lane's midstate and first block. Lanes of one message are adjacent.
    std::array<const std::uint64_t*, kMostLanes> states{};
    std::array<const std::uint64_t*, kMostLanes> blocks{};
};

class ShaKernel {
public:
    virtual ~ShaKernel();

    virtual std::size_t lanes() const = 0;
    virtual void begin(const ShaTask& task) = 0;
    /// Do the work that depends on one axis alone. The axis across the lanes has kTileValues / lanes()
    /// groups, and the other only group 0.
    virtual void load_x(std::size_t group, const Seeds& seeds) = 0;
    virtual void load_y(std::size_t group, const Seeds& seeds) = 0;
    /// With a shared schedule, `load_x` leaves only these bytes. A copy of them can stand in for it.
    virtual std::span<std::byte> x_states(std::size_t group) = 0;
    /// Hashes `groups` groups against one lane of the other axis. Sets a bit in `passed[group]` for each lane
    /// that passes the filter, and returns whether any did.
    virtual bool sweep(std::size_t lane, std::size_t groups, std::uint32_t* passed) = 0;
};

/// These three give nothing for a hash that is not SHA-1 or SHA-2.
std::unique_ptr<ShaKernel> make_portable_kernel(HashKind hash);
std::unique_ptr<ShaKernel> make_avx2_kernel(HashKind hash);
std::unique_ptr<ShaKernel> make_avx512_kernel(HashKind hash);
std::unique_ptr<ShaKernel> make_sha_ni_sha1_kernel();
std::unique_ptr<ShaKernel> make_sha_ni_sha256_kernel();

template <class State>
struct XStates {
    /// Before the live block.
    State midstate;
    /// After as many of its rounds as could run without y.
    State hoisted;
};

/// Where the axis that is not across the lanes keeps its one value, spread to all of them.
inline constexpr std::size_t kSpreadGroup = 1;

/// The groups of one axis against the spread value of the other.
template <class XGroup, class YGroup>
struct Sweep {
    const XGroup* xs;
    const YGroup* ys;
    bool x_moves;
    std::size_t groups;
    /// For each group, a bit for each lane that passes the filter.
    std::uint32_t* passed;

    const XGroup& x(std::size_t group) const { return xs[x_moves ? group : kSpreadGroup]; }
    const YGroup& y(std::size_t group) const { return ys[x_moves ? kSpreadGroup : group]; }
};

/// A ShaKernel from a `Hasher`, which can either `hash` one group of x against one of y, or run a whole
/// `sweep`.
template <class Hasher>
class TiledKernel final : public ShaKernel {
public:
    /// Not `= default`, which would have make_unique zero the tiles: a small search touches few of their
    /// pages.
    TiledKernel() {}

    std::size_t lanes() const override { return Hasher::kLanes; }
    void begin(const ShaTask& task) override {
        x_across_lanes_ = task.x_across_lanes;
        hasher_.begin(task);
    }
    void load_x(std::size_t group, const Seeds& seeds) override { hasher_.load_x(xs_[group], seeds); }
    void load_y(std::size_t group, const Seeds& seeds) override { hasher_.load_y(ys_[group], seeds); }
    std::span<std::byte> x_states(std::size_t group) override {
        return {reinterpret_cast<std::byte*>(&xs_[group].states), sizeof(xs_[group].states)};
    }

    bool sweep(std::size_t lane, std::size_t groups, std::uint32_t* passed) override {
        if (x_across_lanes_) {
            hasher_.spread_y(ys_[kSpreadGroup], ys_[0], lane);
        } else {
            hasher_.spread_x(xs_[kSpreadGroup], xs_[0], lane);
        }
        const Sweep<typename Hasher::XGroup, typename Hasher::YGroup> row{xs_.data(), ys_.data(),
                                                                          x_across_lanes_, groups, passed};
        if constexpr (requires { hasher_.sweep(row); }) {
            return hasher_.sweep(row);
        } else {
            std::uint32_t any = 0;
            for (std::size_t group = 0; group < groups; ++group) {
                passed[group] = hasher_.hash(row.x(group), row.y(group));
                any |= passed[group];
            }
            return any != 0;
        }
    }

private:
    static_assert(Hasher::kLanes <= kMostLanes);

    Hasher hasher_;
    bool x_across_lanes_ = true;
    std::array<typename Hasher::XGroup, kTileValues / Hasher::kLanes> xs_;
    std::array<typename Hasher::YGroup, kTileValues / Hasher::kLanes> ys_;
};

}  // namespace noncegrid
