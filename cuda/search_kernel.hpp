// The host's side of a search kernel: which tuning it gets, when it is worth compiling, and the data that a
// launch hands to it.
#pragma once

#include <string>
#include <vector>

#include "cuda/driver.hpp"
#include "cuda/kernel_choice.hpp"
#include "cuda/lowering.hpp"
#include "grid/grid_math.hpp"
// It relies on grid/grid_math.hpp, which the kernel's source pastes in front of it.
#include "cuda/kernels/search_arguments.hpp"

namespace noncegrid::gpu {

/// The winner of `bench tune` for this model of GPU if there is one, or else the default.
Tuning preferred_tuning(const Shape& shape, const DeviceInfo& device);
/// Returns whether the cache could be written.
bool remember_tuning(const Shape& shape, const DeviceInfo& device, const Tuning& tuning);

/// Whether a kernel for the launch's own shape is ever worth compiling. It is not for a list of messages
/// whose schedule can't be shared, which is left to the generic kernel.
bool own_shape_helps(const Launch& launch);

/// These give bytes as the kernel reads them.
Bytes pack_digits(const Frame& frame);
ByteView tail_bytes(const Frame& frame);
Bytes pack_heads(const Launch& launch);
Bytes pack_job_values(const Program& program, const Launch& launch);

/// The kernel's arguments, except for the pointers, which the caller sets.
SearchArguments search_arguments(const Launch& launch, const SearchGeometry& geometry,
                                 std::size_t hit_capacity);

}  // namespace noncegrid::gpu
