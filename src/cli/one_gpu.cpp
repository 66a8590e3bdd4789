#include "cli/one_gpu.hpp"

#include "api/run_options.hpp"
#include "machine/gpus.hpp"

namespace noncegrid::cli {

OptionGroup one_gpu_options() {
    return {"Hardware",
            {{"backend", takes::one_of(backend_names()), "What to hash on"},
             {"devices", takes::number(), "Which GPU (default: the first that works)"},
             {.name = "threads",
              .value = takes::number(),
              .help = "CPU threads (default: as many as can run)",
              .short_name = 'j'}}};
}

Hardware read_one_gpu_hardware(const Arguments& arguments) {
    Hardware hardware = read_hardware(arguments);
    if (hardware.devices.size() > 1) {
        throw InputError("--devices: this command uses one GPU");
    }
    hardware.threads = hardware.cpu_threads();
    return hardware;
}

gpu::SharedDevice open_one_gpu(const Hardware& hardware) {
    try {
        return first_usable_gpu(hardware);
    } catch (const gpu::NoGpu&) {
        if (hardware.uses_gpus_alone() || !hardware.devices.empty()) {
            throw;
        }
        return nullptr;
    }
}

}  // namespace noncegrid::cli
