// Finds OpenCL's devices. Each installed driver is loaded and asked on a thread of its own. Through
// libOpenCL.so, one driver that hangs would take all the others with it, and one that can't be loaded would
// go without a word.
#pragma once

#include <vector>

#include "gpu/device.hpp"

namespace noncegrid::opencl {

/// A driver, a platform or a device that is not used.
struct LeftOut {
    std::string name;
    std::string reason;
    /// Whether something is broken. It is usual for a driver to be installed without its hardware.
    bool is_fault = false;
};

struct Survey {
    /// Each physical GPU once, and then the other devices. They have no ordinals yet.
    std::vector<gpu::DeviceInfo> devices;
    std::vector<LeftOut> left_out;
};

/// Each driver is asked once in a process, and gets `patience` to answer. NVIDIA's is slow to start, so it
/// can be passed over.
Survey survey(bool with_nvidia = true, Seconds patience = Seconds(10));

/// PoCL, a driver for CPUs, adds a variable to the environment as it starts. That may move the environment,
/// and crash another driver that is reading it. This adds the variable first. `survey` calls it; before any
/// thread is safer still.
void forestall_pocl();

/// False if a survey could find no GPU, so that it is not worth loading the drivers.
bool may_have_gpu();

/// From the number that the PCI bus knows a maker by.
Vendor vendor_of(unsigned id);

}  // namespace noncegrid::opencl
