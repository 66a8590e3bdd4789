#include "cuda/driver.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>

#include "cuda/toolkit/shared_library.hpp"

namespace noncegrid::gpu {
namespace {

/// WSL2 has no /dev/nvidia*. Windows puts its driver's library here, which the loader's path may lack.
const char* const kWslDriver = "/usr/lib/wsl/lib/libcuda.so.1";

bool is_present(const char* path) {
    return access(path, F_OK) == 0;
}

void* open_driver() {
    for (const char* name : {"libcuda.so.1", kWslDriver}) {
        if (void* library = open_library(name)) {
            return library;
        }
    }
    if (is_present("/dev/nvidiactl") || is_present(kWslDriver)) {
        throw ResourceError(
            "there is an NVIDIA device, but its driver library (libcuda.so.1) can't be loaded");
    }
    throw NoGpu("no NVIDIA driver (libcuda.so.1) is installed");
}

void* driver_library() {
    static void* const library = open_driver();
    return library;
}

/// The driver's function `name`, looked up the first time that this line runs.
#define NONCEGRID_DRIVER(name)                                              \
    [] {                                                                    \
        static const auto found = NONCEGRID_SYMBOL(driver_library(), name); \
        return found;                                                       \
    }()
/// Calls that function, and throws if it fails.
#define NONCEGRID_CUDA(name, ...) check_cuda(NONCEGRID_DRIVER(name)(__VA_ARGS__), #name)

void check_cuda(api::Result result, const char* call) {
    if (result == api::CUDA_ERROR_NO_DEVICE) {
        throw NoGpu("the NVIDIA driver sees no GPU");
    }
    if (result != 0) {
        const char* cause = nullptr;
        NONCEGRID_DRIVER(cuGetErrorString)(result, &cause);
        throw ResourceError(
            fmt::format("{} failed: {} (CUDA error {})", call, cause != nullptr ? cause : "unknown", result));
    }
}

void start_driver() {
    const api::Result result = NONCEGRID_DRIVER(cuInit)(0);
    if (result != 0 && is_present("/dev/nvidiactl") && !is_present("/dev/nvidia-uvm") &&
        result != api::CUDA_ERROR_NO_DEVICE) {
        throw ResourceError(
            fmt::format("cuInit failed (CUDA error {}), and /dev/nvidia-uvm is missing; 'sudo noncegrid "
                        "devices' has the driver make it",
                        result));
    }
    check_cuda(result, "cuInit");
}

DeviceInfo describe_device(int ordinal) {
    api::Device device = 0;
    NONCEGRID_CUDA(cuDeviceGet, &device, ordinal);
    const auto attribute = [&](int which) {
        int value = 0;
        NONCEGRID_CUDA(cuDeviceGetAttribute, &value, which, device);
        return static_cast<unsigned>(value);
    };
    std::array<char, 256> name{};
    NONCEGRID_CUDA(cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), device);

    DeviceInfo info{.ordinal = ordinal, .name = name.data()};
    NONCEGRID_CUDA(cuDeviceTotalMem_v2, &info.memory_bytes, device);
    NONCEGRID_CUDA(cuDriverGetVersion, &info.driver_version);
    info.model.architecture =
        static_cast<int>(10 * attribute(api::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(api::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    info.model.fast_fp64 = attribute(api::CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) <= 2;
    info.limits = {
        .multiprocessors = attribute(api::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .warp_size = attribute(api::CU_DEVICE_ATTRIBUTE_WARP_SIZE),
        .threads_per_block = attribute(api::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .threads_per_multiprocessor = attribute(api::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .block = {attribute(api::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                  attribute(api::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                  attribute(api::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
        .grid = {attribute(api::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                 attribute(api::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                 attribute(api::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
        .shared_bytes_per_block = attribute(api::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
        .clock_hertz = 1e3 * attribute(api::CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
    };
    return info;
}

api::Address device_address(const void* pointer) {
    return std::bit_cast<api::Address>(pointer);
}

/// Makes a context current for a while, and leaves the thread's own as it was.
class Current {
public:
    explicit Current(const Handle& context) { NONCEGRID_CUDA(cuCtxPushCurrent_v2, context.get()); }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() { pop_(nullptr); }

private:
    decltype(&api::cuCtxPopCurrent_v2) pop_ = NONCEGRID_DRIVER(cuCtxPopCurrent_v2);
};

/// A handle that frees `object` by calling `release`, with the context current. The result goes unchecked: it
/// fails on a device that has failed, and that has been reported already.
template <class Release>
Handle owned(const Handle& context, void* object, Release release) {
    return {object, [context, release, push = NONCEGRID_DRIVER(cuCtxPushCurrent_v2),
                     pop = NONCEGRID_DRIVER(cuCtxPopCurrent_v2)](void* doomed) {
                if (push(context.get()) == 0) {
                    release(doomed);
                    pop(nullptr);
                }
            }};
}

}  // namespace

std::optional<int> driver_version() {
    try {
        int version = 0;
        NONCEGRID_CUDA(cuDriverGetVersion, &version);
        return version;
    } catch (const ResourceError&) {
        return std::nullopt;
    }
}

std::vector<DeviceInfo> list_devices() {
    start_driver();
    int count = 0;
    NONCEGRID_CUDA(cuDeviceGetCount, &count);
    check_cuda(count == 0 ? api::CUDA_ERROR_NO_DEVICE : 0, "cuDeviceGetCount");
    std::vector<DeviceInfo> devices;
    devices.reserve(count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        try {
            devices.push_back(describe_device(ordinal));
        } catch (const ResourceError& error) {
            devices.push_back({.ordinal = ordinal, .fault = error.what()});
        }
    }
    return devices;
}

Context::Context(int ordinal) {
    start_driver();
    device_ = describe_device(ordinal);
    api::Device device = 0;
    NONCEGRID_CUDA(cuDeviceGet, &device, ordinal);
    api::Object context = nullptr;
    const auto release = NONCEGRID_DRIVER(cuDevicePrimaryCtxRelease_v2);
    NONCEGRID_CUDA(cuDevicePrimaryCtxRetain, &context, device);
    context_ = Handle(context, [release, device](void* /*context*/) { release(device); });
}

Memory Context::allocate(std::size_t bytes) const {
    const Current current(context_);
    api::Address address = 0;
    NONCEGRID_CUDA(cuMemAlloc_v2, &address, std::max<std::size_t>(bytes, 1));
    const auto release = [free = NONCEGRID_DRIVER(cuMemFree_v2)](void* memory) {
        free(device_address(memory));
    };
    return {owned(context_, std::bit_cast<void*>(address), release), bytes};
}

Memory Context::allocate_pinned(std::size_t bytes) const {
    const Current current(context_);
    void* address = nullptr;
    NONCEGRID_CUDA(cuMemAllocHost_v2, &address, std::max<std::size_t>(bytes, 1));
    return {owned(context_, address, NONCEGRID_DRIVER(cuMemFreeHost)), bytes};
}

Stream Context::make_stream() const {
    const Current current(context_);
    api::Object stream = nullptr;
    NONCEGRID_CUDA(cuStreamCreate, &stream, api::CU_STREAM_NON_BLOCKING);
    return {owned(context_, stream, NONCEGRID_DRIVER(cuStreamDestroy_v2))};
}

Event Context::make_event() const {
    const Current current(context_);
    api::Object event = nullptr;
    NONCEGRID_CUDA(cuEventCreate, &event, api::CU_EVENT_DEFAULT);
    return {owned(context_, event, NONCEGRID_DRIVER(cuEventDestroy_v2))};
}

Module Context::load(ByteView image) const {
    const Current current(context_);
    api::Object module = nullptr;
    NONCEGRID_CUDA(cuModuleLoadData, &module, image.data());
    return {owned(context_, module, NONCEGRID_DRIVER(cuModuleUnload))};
}

Function Context::function(const Module& module, const std::string& name) const {
    const Current current(context_);
    api::Object function = nullptr;
    NONCEGRID_CUDA(cuModuleGetFunction, &function, module.handle.get(), name.c_str());
    return {Handle(module.handle, function)};
}

void Context::upload(const Stream& stream, void* device, const void* host, std::size_t bytes) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuMemcpyHtoDAsync_v2, device_address(device), host, bytes, stream.handle.get());
}

void Context::download(const Stream& stream, void* host, const void* device, std::size_t bytes) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuMemcpyDtoHAsync_v2, host, device_address(device), bytes, stream.handle.get());
}

void Context::clear(const Stream& stream, void* device, std::size_t bytes) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuMemsetD8Async, device_address(device), 0, bytes, stream.handle.get());
}

void Context::launch(const Stream& stream, const Function& function, Dim3 grid, Dim3 block,
                     std::span<void*> arguments, std::size_t shared_bytes) const {
    require_block_fits(block, device_.limits);
    require_grid_fits(grid, device_.limits);
    const Current current(context_);
    NONCEGRID_CUDA(cuLaunchKernel, function.handle.get(), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                   static_cast<unsigned>(shared_bytes), stream.handle.get(), arguments.data(), nullptr);
}

void Context::record(const Stream& stream, const Event& event) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuEventRecord, event.handle.get(), stream.handle.get());
}

bool Context::is_idle(const Stream& stream) const {
    const Current current(context_);
    const api::Result state = NONCEGRID_DRIVER(cuStreamQuery)(stream.handle.get());
    check_cuda(state == api::CUDA_ERROR_NOT_READY ? 0 : state, "cuStreamQuery");
    return state == 0;
}

void Context::wait(const Stream& stream) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuStreamSynchronize, stream.handle.get());
}

double Context::seconds_between(const Event& start, const Event& end) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuEventSynchronize, end.handle.get());
    float milliseconds = 0;
    NONCEGRID_CUDA(cuEventElapsedTime, &milliseconds, start.handle.get(), end.handle.get());
    return milliseconds / 1e3;
}

}  // namespace noncegrid::gpu
