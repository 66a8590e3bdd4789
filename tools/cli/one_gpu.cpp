#include "tools/cli/one_gpu.hpp"

#include "search/run_options.hpp"

namespace noncegrid::cli {

OptionGroup one_gpu_options() {
    return {"Hardware",
            {{"backend", "NAME", "auto (the default), cuda, cpu or emulate"},
             {"devices", "N", "Which GPU (default: the first that works)"},
             {"threads", "N", "CPU threads (default: as many as can run)"}}};
}

Hardware read_one_gpu_hardware(const Arguments& arguments) {
    Hardware hardware = read_hardware(arguments);
    if (hardware.devices.size() > 1) {
        throw InputError("--devices: this command uses one GPU");
    }
    hardware.threads = hardware.cpu_threads();
    return hardware;
}

std::optional<gpu::Context> open_one_gpu(const Hardware& hardware) {
    try {
        return gpu::Context(first_usable_gpu(hardware).ordinal);
    } catch (const gpu::NoGpu&) {
        if (hardware.backend == BackendKind::cuda || !hardware.devices.empty()) {
            throw;
        }
        return std::nullopt;
    }
}

}  // namespace noncegrid::cli
