#include "cuda/driver.hpp"

#include <cuda.h>
#include <unistd.h>

#include <array>
#include <bit>

#include "cuda/toolkit/shared_library.hpp"

namespace noncegrid::gpu {
namespace {

/// The version that every driver has, but that newer headers have replaced.
using ElapsedTime = CUresult (*)(float*, CUevent, CUevent);

void* open_driver() {
    if (void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL)) {
        return library;
    }
    if (access("/dev/nvidiactl", F_OK) == 0) {
        throw ResourceError("there is an NVIDIA device, but its driver library (libcuda.so.1) was not found");
    }
    throw NoGpu("no NVIDIA driver (libcuda.so.1) is installed");
}

void* driver_library() {
    static void* const library = open_driver();
    return library;
}

#define NONCEGRID_DRIVER(name)                                              \
    [] {                                                                    \
        static const auto found = NONCEGRID_SYMBOL(driver_library(), name); \
        return found;                                                       \
    }()
#define NONCEGRID_CUDA(name, ...) check_cuda(NONCEGRID_DRIVER(name)(__VA_ARGS__), #name)

void check_cuda(CUresult result, const char* call) {
    if (result == CUDA_ERROR_NO_DEVICE) {
        throw NoGpu("the NVIDIA driver sees no GPU");
    }
    if (result != CUDA_SUCCESS) {
        const char* cause = nullptr;
        NONCEGRID_DRIVER(cuGetErrorString)(result, &cause);
        throw ResourceError(fmt::format("{} failed: {} (CUDA error {})", call,
                                        cause != nullptr ? cause : "unknown", static_cast<int>(result)));
    }
}

DeviceInfo describe_device(int ordinal) {
    CUdevice device = 0;
    NONCEGRID_CUDA(cuDeviceGet, &device, ordinal);
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        NONCEGRID_CUDA(cuDeviceGetAttribute, &value, which, device);
        return static_cast<unsigned>(value);
    };
    std::array<char, 256> name{};
    NONCEGRID_CUDA(cuDeviceGetName, name.data(), static_cast<int>(name.size() - 1), device);

    DeviceInfo info{.ordinal = ordinal, .name = name.data()};
    NONCEGRID_CUDA(cuDeviceTotalMem, &info.memory_bytes, device);
    NONCEGRID_CUDA(cuDriverGetVersion, &info.driver_version);
    info.model.architecture = static_cast<int>(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                               attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    info.model.fast_fp64 = attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) <= 2;
    info.limits = {
        .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .warp_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
        .threads_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .threads_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .block = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                  attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                  attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
        .grid = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                 attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
        .shared_bytes_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
        .clock_hertz = 1e3 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
    };
    return info;
}

template <class Native>
Native native(const Handle& handle) {
    return static_cast<Native>(handle.get());
}

CUdeviceptr device_address(const void* pointer) {
    return std::bit_cast<CUdeviceptr>(pointer);
}

/// Makes a context current for a while, and leaves the thread's own as it was.
class Current {
public:
    explicit Current(const Handle& context) { NONCEGRID_CUDA(cuCtxPushCurrent, native<CUcontext>(context)); }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() { pop_(nullptr); }

private:
    decltype(&cuCtxPopCurrent) pop_ = NONCEGRID_DRIVER(cuCtxPopCurrent);
};

/// `release` runs in the context. Its result goes unchecked: a failed device fails that too, and has been
/// reported.
template <class Object, class Release>
Handle owned(const Handle& context, Object* object, Release release) {
    return {object, [context, release, push = NONCEGRID_DRIVER(cuCtxPushCurrent),
                     pop = NONCEGRID_DRIVER(cuCtxPopCurrent)](Object* doomed) {
                if (push(native<CUcontext>(context)) == CUDA_SUCCESS) {
                    release(doomed);
                    pop(nullptr);
                }
            }};
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
    NONCEGRID_CUDA(cuInit, 0);
    int count = 0;
    NONCEGRID_CUDA(cuDeviceGetCount, &count);
    check_cuda(count == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS, "cuDeviceGetCount");
    std::vector<DeviceInfo> devices;
    devices.reserve(count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        devices.push_back(describe_device(ordinal));
    }
    return devices;
}

Context::Context(int ordinal) {
    NONCEGRID_CUDA(cuInit, 0);
    device_ = describe_device(ordinal);
    CUdevice device = 0;
    NONCEGRID_CUDA(cuDeviceGet, &device, ordinal);
    CUcontext context = nullptr;
    const auto release = NONCEGRID_DRIVER(cuDevicePrimaryCtxRelease);
    NONCEGRID_CUDA(cuDevicePrimaryCtxRetain, &context, device);
    context_ = Handle(context, [release, device](void* /*context*/) { release(device); });
}

Memory Context::allocate(std::size_t bytes) const {
    const Current current(context_);
    CUdeviceptr address = 0;
    NONCEGRID_CUDA(cuMemAlloc, &address, std::max<std::size_t>(bytes, 1));
    const auto release = [free = NONCEGRID_DRIVER(cuMemFree)](void* memory) { free(device_address(memory)); };
    return {owned(context_, std::bit_cast<void*>(address), release), bytes};
}

Memory Context::allocate_pinned(std::size_t bytes) const {
    const Current current(context_);
    void* address = nullptr;
    NONCEGRID_CUDA(cuMemAllocHost, &address, std::max<std::size_t>(bytes, 1));
    return {owned(context_, address, NONCEGRID_DRIVER(cuMemFreeHost)), bytes};
}

Stream Context::make_stream() const {
    const Current current(context_);
    CUstream stream = nullptr;
    NONCEGRID_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return {owned(context_, stream, NONCEGRID_DRIVER(cuStreamDestroy))};
}

Event Context::make_event() const {
    const Current current(context_);
    CUevent event = nullptr;
    NONCEGRID_CUDA(cuEventCreate, &event, CU_EVENT_DEFAULT);
    return {owned(context_, event, NONCEGRID_DRIVER(cuEventDestroy))};
}

Module Context::load(ByteView image) const {
    const Current current(context_);
    CUmodule module = nullptr;
    NONCEGRID_CUDA(cuModuleLoadData, &module, image.data());
    return {owned(context_, module, NONCEGRID_DRIVER(cuModuleUnload))};
}

Function Context::function(const Module& module, const std::string& name) const {
    const Current current(context_);
    CUfunction function = nullptr;
    NONCEGRID_CUDA(cuModuleGetFunction, &function, native<CUmodule>(module.handle), name.c_str());
    return {Handle(module.handle, function)};
}

void Context::upload(const Stream& stream, void* device, const void* host, std::size_t bytes) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuMemcpyHtoDAsync, device_address(device), host, bytes, native<CUstream>(stream.handle));
}

void Context::download(const Stream& stream, void* host, const void* device, std::size_t bytes) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuMemcpyDtoHAsync, host, device_address(device), bytes, native<CUstream>(stream.handle));
}

void Context::clear(const Stream& stream, void* device, std::size_t bytes) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuMemsetD8Async, device_address(device), 0, bytes, native<CUstream>(stream.handle));
}

void Context::launch(const Stream& stream, const Function& function, Dim3 grid, Dim3 block,
                     std::span<void*> arguments, std::size_t shared_bytes) const {
    require_block_fits(block, device_.limits);
    require_grid_fits(grid, device_.limits);
    const Current current(context_);
    NONCEGRID_CUDA(cuLaunchKernel, native<CUfunction>(function.handle), grid.x, grid.y, grid.z, block.x,
                   block.y, block.z, static_cast<unsigned>(shared_bytes), native<CUstream>(stream.handle),
                   arguments.data(), nullptr);
}

void Context::record(const Stream& stream, const Event& event) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuEventRecord, native<CUevent>(event.handle), native<CUstream>(stream.handle));
}

bool Context::is_idle(const Stream& stream) const {
    const Current current(context_);
    const CUresult state = NONCEGRID_DRIVER(cuStreamQuery)(native<CUstream>(stream.handle));
    check_cuda(state == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : state, "cuStreamQuery");
    return state == CUDA_SUCCESS;
}

void Context::wait(const Stream& stream) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuStreamSynchronize, native<CUstream>(stream.handle));
}

double Context::seconds_between(const Event& start, const Event& end) const {
    const Current current(context_);
    NONCEGRID_CUDA(cuEventSynchronize, native<CUevent>(end.handle));
    float milliseconds = 0;
    const auto elapsed = find_symbol<ElapsedTime>(driver_library(), "cuEventElapsedTime");
    check_cuda(elapsed(&milliseconds, native<CUevent>(start.handle), native<CUevent>(end.handle)),
               "cuEventElapsedTime");
    return milliseconds / 1e3;
}

}  // namespace noncegrid::gpu
