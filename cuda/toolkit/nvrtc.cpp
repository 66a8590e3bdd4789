#include "cuda/nvrtc.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "cuda/toolkit/shared_library.hpp"

namespace noncegrid::gpu {
namespace {

/// NVRTC opens its builtins by bare name, which fails in a folder off the loader's path unless they are
/// loaded already.
void load_builtins_beside(void* library, const std::string& folder) {
    int major = 0;
    int minor = 0;
    if (!folder.empty() && NONCEGRID_SYMBOL(library, nvrtcVersion)(&major, &minor) == NVRTC_SUCCESS) {
        dlopen(fmt::format("{}libnvrtc-builtins.so.{}.{}", folder, major, minor).c_str(),
               RTLD_LAZY | RTLD_LOCAL);
    }
}

void* open_nvrtc() {
    std::vector<std::string> folders{"", "/usr/local/cuda/lib64/", "/opt/cuda/lib64/"};
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const char* root = std::getenv(variable)) {
            folders.insert(folders.begin(), std::string(root) + "/lib64/");
        }
    }
    for (const std::string& folder : folders) {
        for (const char* name : {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"}) {
            if (void* library = dlopen((folder + name).c_str(), RTLD_LAZY | RTLD_LOCAL)) {
                load_builtins_beside(library, folder);
                return library;
            }
        }
    }
    throw ResourceError(
        "NVRTC (libnvrtc.so) was not found; install the CUDA Toolkit, or set CUDA_HOME to it");
}

void* nvrtc_library() {
    static void* const library = open_nvrtc();
    return library;
}

#define NONCEGRID_NVRTC(name, ...) check_nvrtc(NONCEGRID_SYMBOL(nvrtc_library(), name)(__VA_ARGS__), #name)

void check_nvrtc(nvrtcResult result, const char* call) {
    if (result != NVRTC_SUCCESS) {
        throw ResourceError(fmt::format("{} failed: {}", call,
                                        NONCEGRID_SYMBOL(nvrtc_library(), nvrtcGetErrorString)(result)));
    }
}

std::vector<int> supported_architectures() {
    int count = 0;
    NONCEGRID_NVRTC(nvrtcGetNumSupportedArchs, &count);
    std::vector<int> architectures(count);
    NONCEGRID_NVRTC(nvrtcGetSupportedArchs, architectures.data());
    return architectures;
}

std::string first_log_line(nvrtcProgram program) {
    std::size_t size = 0;
    NONCEGRID_NVRTC(nvrtcGetProgramLogSize, program, &size);
    std::string log(size, '\0');
    NONCEGRID_NVRTC(nvrtcGetProgramLog, program, log.data());
    const std::size_t error = log.find("error");
    const std::size_t start = error == std::string::npos ? 0 : log.rfind('\n', error) + 1;
    return printable(log.substr(start, log.find_first_of(std::string("\n\0", 2), start) - start));
}

}  // namespace

std::string nvrtc_version() {
    int major = 0;
    int minor = 0;
    NONCEGRID_NVRTC(nvrtcVersion, &major, &minor);
    return fmt::format("{}.{}", major, minor);
}

Bytes nvrtc_compile(const std::string& source, int architecture, const std::vector<std::string>& options) {
    const std::vector<int> supported = supported_architectures();
    const auto beyond = std::upper_bound(supported.begin(), supported.end(), architecture);
    if (beyond == supported.begin()) {
        throw ResourceError(fmt::format("NVRTC {} can't compile for sm_{}; an older CUDA Toolkit can",
                                        nvrtc_version(), architecture));
    }
    const bool native = *(beyond - 1) == architecture;
    const std::string target =
        fmt::format("--gpu-architecture={}_{}", native ? "sm" : "compute", *(beyond - 1));
    std::vector<const char*> arguments{target.c_str()};
    for (const std::string& option : options) {
        arguments.push_back(option.c_str());
    }

    nvrtcProgram program = nullptr;
    NONCEGRID_NVRTC(nvrtcCreateProgram, &program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
        &program, NONCEGRID_SYMBOL(nvrtc_library(), nvrtcDestroyProgram));
    if (NONCEGRID_SYMBOL(nvrtc_library(), nvrtcCompileProgram)(program, static_cast<int>(arguments.size()),
                                                               arguments.data()) != NVRTC_SUCCESS) {
        throw ResourceError("NVRTC could not compile a kernel: " + first_log_line(program));
    }
    std::size_t size = 0;
    native ? NONCEGRID_NVRTC(nvrtcGetCUBINSize, program, &size)
           : NONCEGRID_NVRTC(nvrtcGetPTXSize, program, &size);
    Bytes image(size, '\0');
    native ? NONCEGRID_NVRTC(nvrtcGetCUBIN, program, image.data())
           : NONCEGRID_NVRTC(nvrtcGetPTX, program, image.data());
    return image;
}

}  // namespace noncegrid::gpu
