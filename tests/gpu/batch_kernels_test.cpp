#include <gtest/gtest.h>

#include <future>

#include "batch/cuda_device.hpp"
#include "tests/support/kernels/batch_checks.hpp"
#include "tests/support/kernels/gpu.hpp"

namespace noncegrid {
namespace {

using BatchOnGpu = test::OnGpu;

std::shared_ptr<const BatchDevice> gpu_with_every_batch_kernel() {
    std::vector<BatchKernel> kernels(kLayoutKernels + all_hashes().size());
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        kernels[i] = static_cast<BatchKernel>(i);
    }
    return gpu::make_batch_device(gpu::Context(0), kernels);
}

TEST_F(BatchOnGpu, EveryLayoutMatchesOpenssl) {
    test::expect_right_layouts(gpu_with_every_batch_kernel());
}

TEST_F(BatchOnGpu, ThreadsThatShareADeviceMatchOpensslAtEveryLength) {
    const auto device = gpu_with_every_batch_kernel();
    std::vector<std::future<void>> threads;
    threads.reserve(all_hashes().size());
    for (const HashKind hash : all_hashes()) {
        threads.push_back(std::async(std::launch::async, [&device, hash] {
            test::expect_openssl_digests(*device_hashers(device, hash)(), hash);
        }));
    }
    for (auto& thread : threads) {
        thread.get();
    }
}

TEST_F(BatchOnGpu, MatchesNistsShortAndLongMessages) {
    const auto device = gpu_with_every_batch_kernel();
    for (const HashKind hash : all_hashes()) {
        if (!test::expect_nist_digests(*device_hashers(device, hash)(), hash)) {
            GTEST_SKIP() << "python3-cryptography-vectors is not installed";
        }
    }
}

}  // namespace
}  // namespace noncegrid
