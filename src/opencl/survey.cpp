#include "opencl/survey.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <set>

#include "base/start_thread.hpp"
#include "opencl/calls.hpp"

namespace noncegrid::opencl {
namespace {

/// It comes with NVIDIA's driver, but containers often lack the file that names it.
const char* const kNvidiaLibrary = "libnvidia-opencl.so.1";

const char* const kNvidiaQueries = "cl_nv_device_attribute_query";
const char* const kAmdQueries = "cl_amd_device_attribute_query";

const char* chosen_drivers() {
    const char* place = std::getenv("OCL_ICD_VENDORS");
    return place != nullptr && *place != '\0' ? place : nullptr;
}

/// Each file *.icd names a driver's library. OCL_ICD_VENDORS may name another folder of them, or one such
/// file.
std::set<std::string> installed_drivers() {
    namespace fs = std::filesystem;
    const fs::path place = chosen_drivers() != nullptr ? chosen_drivers() : "/etc/OpenCL/vendors";
    std::error_code no_folder;
    std::vector<fs::path> files(fs::directory_iterator(place, no_folder), {});
    files.push_back(place.has_parent_path() ? place : "/etc/OpenCL/vendors" / place);
    std::set<std::string> libraries;
    for (const fs::path& file : files) {
        if (std::string line; file.extension() == ".icd" && std::getline(std::ifstream(file), line)) {
            libraries.emplace(trim(line));
        }
    }
    libraries.erase("");
    return libraries;
}

template <class Value = cl_uint>
Value property(cl_device_id device, cl_device_info name) {
    Value value{};
    NONCEGRID_CL(clGetDeviceInfo, device, name, sizeof value, &value, nullptr);
    return value;
}

std::string text_property(cl_device_id device, cl_device_info name) {
    return printable(
        trim(text_from([&](auto... ending) { NONCEGRID_CL(clGetDeviceInfo, device, name, ending...); })));
}

/// A property that an extension adds; nothing if the device lacks it.
template <class Value = cl_uint>
std::optional<Value> optional_property(cl_device_id device, const char* extension, cl_device_info name) {
    Value value{};
    const bool is_known =
        text_property(device, CL_DEVICE_EXTENSIONS).find(extension) != std::string::npos &&
        driver_of(device).clGetDeviceInfo(device, name, sizeof value, &value, nullptr) == CL_SUCCESS;
    return is_known ? std::optional(value) : std::nullopt;
}

/// By Khronos's extension, or by the older ones of NVIDIA and AMD.
std::string pci_address_of(cl_device_id device) {
    constexpr cl_device_info bus_info = 0x410f, nvidia_bus = 0x4008, nvidia_slot = 0x4009,
                             nvidia_domain = 0x400a, amd_topology = 0x4037;
    if (const auto parts =
            optional_property<std::array<cl_uint, 4>>(device, "cl_khr_pci_bus_info", bus_info)) {
        return gpu::pci_address((*parts)[0], (*parts)[1], (*parts)[2], (*parts)[3]);
    }
    if (const auto bus = optional_property(device, kNvidiaQueries, nvidia_bus)) {
        return gpu::pci_address(optional_property(device, kNvidiaQueries, nvidia_domain).value_or(0), *bus,
                                property(device, nvidia_slot) >> 3);
    }
    const auto bytes = optional_property<std::array<cl_uchar, 24>>(device, kAmdQueries, amd_topology);
    return bytes ? gpu::pci_address(0, (*bytes)[21], (*bytes)[22], (*bytes)[23]) : "";
}

DeviceLimits limits_of(cl_device_id device, Vendor vendor) {
    constexpr cl_device_info amd_wavefront_width = 0x4043;
    const auto block = property<std::array<std::size_t, 3>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    const auto threads = [](std::size_t most) {
        return static_cast<unsigned>(std::min<std::size_t>(most, 1024));
    };
    // OpenCL does not tell how wide a multiprocessor is. What Intel counts as one is a single vector unit.
    const bool is_wide = vendor == Vendor::nvidia || vendor == Vendor::amd;
    return {
        .multiprocessors = std::max(property(device, CL_DEVICE_MAX_COMPUTE_UNITS), 1U),
        .warp_size = optional_property(device, kAmdQueries, amd_wavefront_width).value_or(is_wide ? 32 : 16),
        .threads_per_block = threads(property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
        .threads_per_multiprocessor = is_wide ? 2048U : 256U,
        .block = {threads(block[0]), threads(block[1]), threads(block[2])},
        .shared_bytes_per_block = property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
        .clock_hertz = 1e6 * std::max(property(device, CL_DEVICE_MAX_CLOCK_FREQUENCY), 100U),
        .alu_lanes = is_wide ? 64U : 8U};
}

/// Throws if the device can't run the kernels.
gpu::DeviceInfo describe(cl_device_id device, const std::string& platform) {
    constexpr cl_device_info nvidia_major = 0x4000, nvidia_minor = 0x4001, amd_board_name = 0x4038;
    if (const std::string language = text_property(device, CL_DEVICE_OPENCL_C_VERSION);
        language < "OpenCL C 1.2") {
        throw ResourceError("it has only " + language + ", and the kernels need 1.2");
    }
    if (property(device, CL_DEVICE_AVAILABLE) == CL_FALSE ||
        property(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE ||
        property(device, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) {
        throw ResourceError("it is unavailable, has no compiler, or is big-endian");
    }
    const bool is_gpu = (property<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
    const Vendor maker = is_gpu ? vendor_of(property(device, CL_DEVICE_VENDOR_ID)) : Vendor::other;
    const auto architecture =
        static_cast<int>(10 * optional_property(device, kNvidiaQueries, nvidia_major).value_or(0) +
                         optional_property(device, kNvidiaQueries, nvidia_minor).value_or(0));
    // NVIDIA's instructions need its own driver, which alone tells the architecture.
    const Vendor vendor =
        maker == Vendor::nvidia && architecture < kOldestArchitecture ? Vendor::other : maker;
    gpu::DeviceInfo info{
        .backend = "opencl", .model = {architecture, false, vendor, false}, .id = device, .is_gpu = is_gpu};
    info.name = text_property(device, CL_DEVICE_NAME);
    // AMD's name for a device is only that of its chip, such as gfx1030.
    if (const auto board = optional_property<std::array<char, 256>>(device, kAmdQueries, amd_board_name);
        board && (*board)[0] != '\0') {
        info.name = fmt::format("{} ({})", text_property(device, amd_board_name), info.name);
    }
    info.memory_bytes = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    info.limits = limits_of(device, vendor);
    info.driver = text_property(device, CL_DRIVER_VERSION);
    info.pci_address = pci_address_of(device);
    info.platform = platform;
    return info;
}

void survey_platform(cl_platform_id platform, const std::string& name, Survey& found) {
    cl_uint count = 0;
    const cl_int status =
        driver_of(platform).clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) {
        return found.left_out.push_back({name, "it lists no device"});
    }
    check(status, "clGetDeviceIDs");
    std::vector<cl_device_id> devices(count);
    NONCEGRID_CL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
    for (std::size_t i = 0; i < devices.size(); ++i) {
        try {
            found.devices.push_back(describe(devices[i], name));
        } catch (const ResourceError& error) {
            found.left_out.push_back({fmt::format("{}, device {}", name, i), error.text()});
        }
    }
}

/// The library stays loaded, since few drivers survive being unloaded.
std::vector<cl_platform_id> platforms_of(void* library) {
    const auto find =
        reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
    const auto list = reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(
        find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr);
    if (list == nullptr) {
        throw ResourceError("it is not an OpenCL driver");
    }
    cl_uint count = 0;
    // Without its hardware, a driver may give any error: Intel's says that it is out of memory.
    std::vector<cl_platform_id> platforms(list(0, nullptr, &count) == CL_SUCCESS ? count : 0);
    check(platforms.empty() ? CL_SUCCESS : list(count, platforms.data(), nullptr), "clIcdGetPlatformIDsKHR");
    return platforms;
}

Survey survey_driver(const std::string& file, bool may_be_missing) {
    Survey found;
    const auto attempt = [&](const std::string& name, const auto& step) {
        try {
            step();
        } catch (const ResourceError& error) {
            found.left_out.push_back({name, error.text(), true});
        }
    };
    std::vector<cl_platform_id> platforms;
    attempt(printable(file), [&] {
        void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
        if (library == nullptr && !may_be_missing) {
            throw ResourceError("it can't be loaded: " + printable(dlerror()));
        }
        if (library != nullptr && (platforms = platforms_of(library)).empty()) {
            found.left_out.push_back({printable(file), "it lists no device"});
        }
    });
    for (cl_platform_id platform : platforms) {
        std::string name = printable(file);
        attempt(name, [&] {
            name = printable(text_from([&](auto... ending) {
                NONCEGRID_CL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, ending...);
            }));
            survey_platform(platform, name, found);
        });
    }
    return found;
}

struct Question {
    std::shared_future<Survey> answer;
    Clock::time_point asked = Clock::now();
    pid_t process = getpid();
};

Question ask_once(const std::string& file, bool may_be_missing) {
    static std::mutex mutex;
    // Never destroyed: another thread may still ask at exit.
    static auto& questions = *new std::map<std::string, Question>;
    const std::scoped_lock lock(mutex);
    if (!questions.contains(file)) {
        std::packaged_task<Survey()> task([=] { return survey_driver(file, may_be_missing); });
        const Question question{task.get_future()};
        start_thread(std::move(task)).detach();
        questions.emplace(file, question);
    }
    return questions.at(file);
}

/// A card may have several drivers, such as its maker's and Mesa's. Where one does not tell which card it
/// means, the maker is all that there is to go by.
bool is_same_card(const gpu::DeviceInfo& one, const gpu::DeviceInfo& other) {
    if (one.id == other.id || !one.is_gpu || !other.is_gpu || &driver_of(one.id) == &driver_of(other.id)) {
        return one.id == other.id;
    }
    return one.pci_address.empty() || other.pci_address.empty()
               ? one.model.vendor == other.model.vendor && one.model.vendor != Vendor::other
               : one.pci_address == other.pci_address;
}

Survey with_each_card_once(Survey all) {
    // A maker's own compiler knows its GPUs best.
    const auto rank = [](const gpu::DeviceInfo& device) {
        return std::tuple(!device.is_gpu, device.platform == "rusticl" || device.platform == "Clover",
                          device.pci_address.empty());
    };
    std::stable_sort(all.devices.begin(), all.devices.end(),
                     [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    Survey once{{}, std::move(all.left_out)};
    for (const gpu::DeviceInfo& device : all.devices) {
        const auto same = std::find_if(once.devices.begin(), once.devices.end(),
                                       [&](const auto& kept) { return is_same_card(kept, device); });
        if (same == once.devices.end()) {
            once.devices.push_back(device);
        } else if (same->id != device.id) {
            once.left_out.push_back(
                {device.platform + ", " + device.name, "that card is used through " + same->platform});
        }
    }
    return once;
}

}  // namespace

Survey survey(bool with_nvidia, Seconds patience) {
    const std::set<std::string> drivers = installed_drivers();
    if (std::ranges::any_of(drivers,
                            [](const std::string& file) { return file.find("pocl") != file.npos; })) {
        forestall_pocl();
    }
    std::map<std::string, Question> questions;
    for (const std::string& file : drivers) {
        if (with_nvidia || file.find("libnvidia-opencl") == std::string::npos) {
            questions.emplace(file, ask_once(file, false));
        }
    }
    if (with_nvidia && chosen_drivers() == nullptr) {
        questions.emplace(kNvidiaLibrary, ask_once(kNvidiaLibrary, true));
    }
    Survey all;
    for (const auto& [file, question] : questions) {
        if (question.process != getpid()) {
            all.left_out.push_back({printable(file),
                                    "this process was forked after it had started, and lacks its threads",
                                    true});
        } else if (question.answer.wait_until(question.asked + patience) != std::future_status::ready) {
            all.left_out.push_back(
                {printable(file), "it has not answered in " + format_duration(patience), true});
        } else {
            const Survey& found = question.answer.get();
            all.devices.insert(all.devices.end(), found.devices.begin(), found.devices.end());
            all.left_out.insert(all.left_out.end(), found.left_out.begin(), found.left_out.end());
        }
    }
    return with_each_card_once(std::move(all));
}

void forestall_pocl() {
    setenv("HWLOC_PLUGINS_PATH", "/dev/null", /*overwrite=*/0);
}

bool may_have_gpu() {
    // The files through which drivers reach a GPU: most makers', ROCm's, NVIDIA's, WSL2's, Arm's and
    // Qualcomm's.
    constexpr std::array files{"/dev/dri", "/dev/kfd",   "/dev/nvidiactl",
                               "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"};
    return chosen_drivers() != nullptr ||
           std::any_of(files.begin(), files.end(), [](const char* file) { return access(file, F_OK) == 0; });
}

Vendor vendor_of(unsigned id) {
    return id == 0x10de   ? Vendor::nvidia
           : id == 0x1002 ? Vendor::amd
           : id == 0x8086 ? Vendor::intel
                          : Vendor::other;
}

}  // namespace noncegrid::opencl
