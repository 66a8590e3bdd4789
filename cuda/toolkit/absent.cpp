// Stands in for the driver and NVRTC in a build without the CUDA Toolkit. No Context can be made.
#include <unistd.h>

#include "cuda/driver.hpp"
#include "cuda/nvrtc.hpp"

namespace noncegrid::gpu {
namespace {

[[noreturn]] void refuse() {
    const char* const cause = "this build is CPU-only: it was made without the CUDA Toolkit";
    if (access("/dev/nvidiactl", F_OK) == 0) {
        throw ResourceError(cause);
    }
    throw NoGpu(cause);
}

}  // namespace

// clang-format off
std::string nvrtc_version() { refuse(); }
Bytes nvrtc_compile(const std::string&, int, const std::vector<std::string>&) { refuse(); }
std::vector<DeviceInfo> list_devices() { refuse(); }
Context::Context(int) { refuse(); }
Memory Context::allocate(std::size_t) const { refuse(); }
Memory Context::allocate_pinned(std::size_t) const { refuse(); }
Stream Context::make_stream() const { refuse(); }
Event Context::make_event() const { refuse(); }
Module Context::load(ByteView) const { refuse(); }
Function Context::function(const Module&, const std::string&) const { refuse(); }
void Context::upload(const Stream&, void*, const void*, std::size_t) const { refuse(); }
void Context::download(const Stream&, void*, const void*, std::size_t) const { refuse(); }
void Context::clear(const Stream&, void*, std::size_t) const { refuse(); }
void Context::launch(const Stream&, const Function&, Dim3, Dim3, std::span<void*>, std::size_t) const { refuse(); }
void Context::record(const Stream&, const Event&) const { refuse(); }
bool Context::is_idle(const Stream&) const { refuse(); }
void Context::wait(const Stream&) const { refuse(); }
double Context::seconds_between(const Event&, const Event&) const { refuse(); }
// clang-format on

}  // namespace noncegrid::gpu
