#include <gtest/gtest.h>

#include "batch/cuda_device.hpp"
#include "cuda/nvrtc.hpp"

namespace noncegrid {
namespace {

// Every kernel's source holds all the thread functions, so these two cover the text of all.
TEST(BatchSource, CompilesForAnOldAndANewGpu) {
    try {
        gpu::nvrtc_version();
    } catch (const ResourceError& missing) {
        GTEST_SKIP() << missing.what();
    }
    for (const auto& [kernel, architecture] :
         {std::pair{BatchKernel::slices_sha1, 75}, std::pair{BatchKernel::hash_2d, 120}}) {
        const Bytes image =
            gpu::nvrtc_compile(gpu::batch_kernel_source(kernel), architecture, {"--std=c++17"});
        EXPECT_NE(image.find("batch_kernel"), Bytes::npos);
    }
}

}  // namespace
}  // namespace noncegrid
