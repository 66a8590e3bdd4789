#include "gpu/search_kernel.hpp"

#include <gtest/gtest.h>

#include <cstring>

#include "gpu/kernels/search_arguments.hpp"

namespace noncegrid {
namespace {

TEST(PackedDigits, HaveReciprocalsThatDivideEveryValueOfAnAxis) {
    constexpr std::uint64_t largest = (1U << 31) - 1;
    for (unsigned radix = 2; radix <= 256; ++radix) {
        Frame frame;
        frame.x.digits.push_back({Alphabet(Alphabet::all_bytes().symbols().substr(0, radix)), 0, 0, 0});
        DeviceDigit digit{};
        std::memcpy(&digit, gpu::pack_digits({.frame = std::make_shared<Frame>(frame)}).data(), sizeof digit);
        // The error grows with the value, and shows first beside a multiple.
        const std::uint64_t multiple = largest - largest % radix;
        for (const std::uint64_t value : {std::uint64_t{radix}, multiple - 1, multiple, largest}) {
            EXPECT_EQ(value * digit.reciprocal >> digit.reciprocal_bits, value / radix) << radix;
        }
    }
}

}  // namespace
}  // namespace noncegrid
