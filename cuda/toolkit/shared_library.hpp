// Looks up functions in a library that is loaded at run time, and stays loaded.
#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/error.hpp"

// NVIDIA's headers map many names to versioned ones, so the name is expanded before it is quoted.
#define NONCEGRID_QUOTE(name) #name
#define NONCEGRID_SYMBOL(library, name) \
    noncegrid::gpu::find_symbol<decltype(&(name))>(library, NONCEGRID_QUOTE(name))

namespace noncegrid::gpu {

template <class Pointer>
Pointer find_symbol(void* library, const char* name) {
    void* address = dlsym(library, name);
    if (address == nullptr) {
        throw ResourceError(fmt::format("the installed CUDA is too old: it lacks {}", name));
    }
    return reinterpret_cast<Pointer>(address);
}

}  // namespace noncegrid::gpu
