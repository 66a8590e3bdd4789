// What the batch kernels run on: a GPU or the emulator. The host code that uses this interface is the same
// for both.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/numbers.hpp"
#include "batch/batch_hasher.hpp"
#include "grid/geometry.hpp"

namespace noncegrid {

/// The named values are the thread functions of kernels/batch_kernels.cuh, which compare layouts on one block
/// of SHA-256. The values after them, one for each row of the table of hashes, come from `slices_kernel`.
enum class BatchKernel {
    hash_textbook,
    hash_1d,
    stage_load,
    stage_schedule,
    stage_rounds,
    stage_digest,
    hash_2d
};
inline constexpr std::size_t kLayoutKernels = 7;

/// The kernel that computes `hash` for messages of any length, each given by a batch::Slice.
inline BatchKernel slices_kernel(HashKind hash) {
    return static_cast<BatchKernel>(kLayoutKernels + static_cast<std::size_t>(hash));
}

/// The hash of a `slices_kernel`; nothing for any other kernel.
inline std::optional<HashKind> hash_of(BatchKernel kernel) {
    const auto number = static_cast<std::size_t>(kernel);
    return number < kLayoutKernels ? std::nullopt
                                   : std::optional(static_cast<HashKind>(number - kLayoutKernels));
}

struct BatchLaunch {
    BatchKernel kernel;
    Dim3 grid;
    Dim3 block;
    std::size_t shared_bytes = 0;
};

/// The grid and the shared memory that `kernel` needs. Throws an InputError that names any limit that they
/// pass.
BatchLaunch batch_launch(BatchKernel kernel, std::uint32_t messages, Dim3 block, const DeviceLimits& limits);

struct BatchBuffer {
    std::shared_ptr<void> memory;
    std::size_t size = 0;

    /// In device memory, an address that only the device can follow.
    template <class T = batch::u8>
    T* at(std::size_t byte = 0) const {
        return reinterpret_cast<T*>(static_cast<batch::u8*>(memory.get()) + byte);
    }
};

/// Work is done in the order in which it is queued, and beside that of other streams. One thread uses it.
class BatchStream {
public:
    virtual ~BatchStream() = default;

    virtual void upload(void* device, const void* pinned, std::size_t bytes) = 0;
    virtual void download(void* pinned, const void* device, std::size_t bytes) = 0;
    virtual void clear(void* device, std::size_t bytes) = 0;
    virtual void launch(const BatchLaunch& launch, const batch::Work& work) = 0;
    virtual void wait() = 0;
    /// Waits for the work that `queue` queues, and returns how long the device took over it.
    virtual Seconds time(const std::function<void()>& queue) = 0;
};

/// Many threads may share it. Failures are thrown as ResourceError.
class BatchDevice {
public:
    virtual ~BatchDevice() = default;

    /// "cuda" or "emulate".
    virtual std::string backend() const = 0;
    virtual std::string model() const = 0;
    virtual DeviceLimits limits() const = 0;

    virtual BatchBuffer allocate(std::size_t bytes) const = 0;
    virtual BatchBuffer allocate_pinned(std::size_t bytes) const = 0;
    /// It must not outlive the device.
    virtual std::unique_ptr<BatchStream> make_stream() const = 0;
};

/// Runs the kernels' own source on the CPU, block by block and thread by thread.
std::shared_ptr<const BatchDevice> make_batch_emulator();

/// Each hasher has its own stream and pinned buffers.
BatchHasherFactory device_hashers(std::shared_ptr<const BatchDevice> device, HashKind hash);

}  // namespace noncegrid
