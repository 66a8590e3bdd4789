// How a search would run on a GPU, worked out without running it.
#pragma once

#include "cuda/driver.hpp"
#include "cuda/lowering.hpp"
#include "search/hardware.hpp"

namespace noncegrid {

struct Explanation {
    /// The first usable GPU; or an H100, if `device_is_assumed`.
    gpu::DeviceInfo device;
    bool device_is_assumed = true;
    /// A full launch from the part of the range where most of the work is expected.
    Launch launch;
    Shape shape;
    Tuning tuning;
    SearchGeometry geometry;
    std::size_t shared_bytes = 0;
    /// Whether the hash stretches each block into a schedule, as SHA-1 and SHA-2 do.
    bool has_schedule = false;
    /// Whether a warp hashes its 32 candidates together, each thread holding two bits of every word.
    bool sliced = false;
    InstructionCount instructions;
    /// Hashes a second.
    double alu_bound = 0;
    /// To meet the goal, or to reach the end of the range.
    double expected_hashes = 0;
};

/// The hashes within which `share` of all searches like this one end.
double hashes_to_end(const Request& request, double share);

Explanation explain(const Request& request, const Hardware& hardware);

}  // namespace noncegrid
