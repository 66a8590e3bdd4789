#include "job/backend.hpp"

#include <algorithm>

namespace noncegrid {

ScanReport make_report(const Lease& lease, Index covered, std::vector<Hit> hits) {
    std::sort(hits.begin(), hits.end());
    if (hits.size() > lease.max_hits) {
        covered = std::min(covered, std::max(hits[lease.max_hits].index - lease.range.first, Index{1}));
    }
    std::erase_if(hits, [&](const Hit& hit) { return hit.index - lease.range.first >= covered; });
    return {covered, std::move(hits)};
}

}  // namespace noncegrid
