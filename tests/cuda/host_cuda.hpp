// Just enough of CUDA to run the emitted search kernel as host C++: each thread of a block is a real thread.
// The test puts this file in front of the kernel's source, and HOST_CUDA_ENTRY after it.
#pragma once

#include <pthread.h>

#include <thread>
#include <vector>

struct HostIndex {
    unsigned x, y, z;
};

inline thread_local HostIndex threadIdx;
inline thread_local HostIndex blockIdx;
inline pthread_barrier_t block_barrier;

#define __global__
#define __launch_bounds__(...)
#define __shared__ static
#define __syncthreads() pthread_barrier_wait(&block_barrier)
#define atomicAdd(address, amount) __atomic_fetch_add(address, amount, __ATOMIC_RELAXED)

template <class Kernel>
void run_on_host(HostIndex grid, HostIndex block, Kernel kernel) {
    const unsigned count = block.x * block.y * block.z;
    pthread_barrier_init(&block_barrier, nullptr, count);
    std::vector<std::thread> threads;
    for (unsigned rank = 0; rank < count; ++rank) {
        threads.emplace_back([=] {
            threadIdx = {rank % block.x, rank / block.x % block.y, rank / block.x / block.y};
            for (unsigned nth = 0; nth < grid.x * grid.y; ++nth) {
                blockIdx = {nth % grid.x, nth / grid.x, 0};
                kernel();
                __syncthreads();
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    pthread_barrier_destroy(&block_barrier);
}

#define HOST_CUDA_ENTRY                                                                                    \
    extern "C" void run_search(unsigned columns, unsigned slices,                                          \
                               const noncegrid::SearchArguments* arguments,                                \
                               const noncegrid::JobValues* job) {                                          \
        using namespace noncegrid;                                                                         \
        run_on_host({columns, slices, 1}, {kBlockX, kBlockY, kBlockZ}, [=] { search(*arguments, *job); }); \
    }
