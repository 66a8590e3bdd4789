#include "cpu/woven/writer/sha_rounds.hpp"

namespace noncegrid::woven {
namespace {

/// An instruction must wait for the one before it in the same hash, so a batch of hashes, called streams,
/// take turns. Each needs two registers.
constexpr std::size_t kMostStreams = 6;

/// A lane's quarter in the first or second half of a packed state.
Address packed_at(std::size_t field, std::size_t lane, std::size_t half) {
    return {field, (4 * half + lane % 4) * kVectorBytes + lane / 4 * 16};
}

Address paired_at(std::size_t lane, std::size_t pair) {
    return {offsetof(Work, inputs), (2 * pair + lane % 4 / 2) * kVectorBytes + lane / 4 * 16 + lane % 2 * 8};
}

}  // namespace

Lines sha_rounds(std::size_t first_pair, Inputs inputs, std::size_t groups) {
    Listing code({"r8", "r9", "r10", "r11"});
    const std::size_t hashes = groups * kLanes;
    const std::size_t batches = (hashes + kMostStreams - 1) / kMostStreams;
    for (std::size_t batch = 0; batch < batches; ++batch) {
        const std::size_t first = batch * hashes / batches;
        const std::size_t end = (batch + 1) * hashes / batches;
        for (std::size_t pair = first_pair; pair < kPairs; ++pair) {
            for (std::size_t hash = first; hash < end; ++hash) {
                const std::size_t lane = hash % kLanes;
                const auto state = [&](std::size_t member, std::size_t half) {
                    return code.at(packed_at(field_of_group(hash / kLanes, member), lane, half));
                };
                // xmm0 is for the inputs. The instruction leaves the new {f, e, b, a} where {h, g, d, c} was.
                const std::size_t abef = 1 + 2 * (hash - first) + pair % 2;
                const std::size_t cdgh = 2 + 2 * (hash - first) - pair % 2;
                if (pair == first_pair) {
                    code.add("movdqa xmm{}, {}", abef, state(offsetof(Work::Group, hoisted), 0));
                    code.add("movdqa xmm{}, {}", cdgh, state(offsetof(Work::Group, hoisted), 1));
                    if (first_pair > 0) {
                        code.add("paddd xmm{}, {}", abef, code.at(packed_at(offsetof(Work, lead), lane, 0)));
                    }
                }
                if (inputs == Inputs::paired) {
                    code.add("movq xmm0, {}", code.at(paired_at(lane, pair)));
                } else if (hash == first) {
                    code.add("movq xmm0, {}", code.at({offsetof(Work, inputs), 8 * pair}));
                }
                code.add("sha256rnds2 xmm{}, xmm{}", cdgh, abef);
                for (std::size_t half = 0; pair + 1 == kPairs && half < 2; ++half) {
                    const std::size_t result = half == 0 ? cdgh : abef;
                    code.add("paddd xmm{}, {}", result, state(offsetof(Work::Group, before), half));
                    code.add("movdqa {}, xmm{}", state(offsetof(Work::Group, after), half), result);
                }
            }
        }
    }
    return code.lines();
}

}  // namespace noncegrid::woven
