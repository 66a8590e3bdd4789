// The CUDA driver, loaded on first use. Every call is checked, and a failure is thrown as ResourceError.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "cuda/tuning.hpp"
#include "grid/geometry.hpp"

namespace noncegrid::gpu {

/// There is no NVIDIA GPU or driver here at all, which is no cause for a warning.
class NoGpu : public ResourceError {
public:
    using ResourceError::ResourceError;
};

/// "12.2" for 12020.
inline std::string version_name(int version) {
    return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

struct DeviceInfo {
    int ordinal = 0;
    std::string name;
    GpuModel model;
    std::size_t memory_bytes = 0;
    DeviceLimits limits;
    /// The newest CUDA that the driver runs, such as 13000 for 13.0.
    int driver_version = 0;
    /// Why the GPU did not answer the driver's queries. If so, only its ordinal is known.
    std::string fault;

    std::string driver_name() const { return version_name(driver_version); }
};

/// As in DeviceInfo, without starting CUDA; nothing if there is no driver.
std::optional<int> driver_version();

/// Every device by its ordinal, faulty ones too, and at least one; or it throws with the reason why CUDA is
/// unusable.
std::vector<DeviceInfo> list_devices();

/// Frees a driver object when the last copy goes, and keeps its context alive until then.
using Handle = std::shared_ptr<void>;

struct Memory {
    /// For device memory, an address that only the device can follow.
    Handle data;
    std::size_t size = 0;

    template <class T = void>
    T* as() const {
        return static_cast<T*>(data.get());
    }
};

struct Stream {
    Handle handle;
};
struct Event {
    Handle handle;
};
struct Module {
    Handle handle;
};
struct Function {
    Handle handle;
};

/// A device's primary context, which the whole process shares. Threads may share it, each with its own
/// streams.
class Context {
public:
    explicit Context(int ordinal);

    const DeviceInfo& device() const { return device_; }

    Memory allocate(std::size_t bytes) const;
    /// Page-locked host memory, which the GPU can copy to and from while the host does other work.
    Memory allocate_pinned(std::size_t bytes) const;
    Stream make_stream() const;
    Event make_event() const;
    Module load(ByteView image) const;
    Function function(const Module& module, const std::string& name) const;

    // These are queued on the stream. Host memory that is not pinned may be reused as soon as `upload`
    // returns.
    void upload(const Stream& stream, void* device, const void* host, std::size_t bytes) const;
    void download(const Stream& stream, void* host, const void* device, std::size_t bytes) const;
    void clear(const Stream& stream, void* device, std::size_t bytes) const;
    /// Refuses a grid or block beyond the device's limits, with an InputError that names the limit.
    void launch(const Stream& stream, const Function& function, Dim3 grid, Dim3 block,
                std::span<void*> arguments, std::size_t shared_bytes = 0) const;
    void record(const Stream& stream, const Event& event) const;

    /// Both throw if anything on the stream failed.
    bool is_idle(const Stream& stream) const;
    void wait(const Stream& stream) const;
    /// Waits for `end`, and returns the device's time between the events.
    double seconds_between(const Event& start, const Event& end) const;

private:
    DeviceInfo device_;
    Handle context_;
};

}  // namespace noncegrid::gpu
