#include "engine/ledger.hpp"

#include <algorithm>
#include <stdexcept>

namespace noncegrid {

void RangeSet::add(Range range) {
    remove(range);
    if (const auto after =
            range.last == kMaxIndex ? last_by_first_.end() : last_by_first_.find(range.last + 1);
        after != last_by_first_.end()) {
        range.last = after->second;
        last_by_first_.erase(after);
    }
    const auto next = last_by_first_.lower_bound(range.first);
    if (next != last_by_first_.begin() && std::prev(next)->second + 1 == range.first) {
        std::prev(next)->second = range.last;
    } else {
        last_by_first_.emplace(range.first, range.last);
    }
}

void RangeSet::remove(Range range) {
    for (auto next = last_by_first_.upper_bound(range.last); next != last_by_first_.begin();) {
        const auto [first, last] = *std::prev(next);
        if (last < range.first) {
            return;
        }
        next = last_by_first_.erase(std::prev(next));
        if (last > range.last) {
            next = last_by_first_.emplace(range.last + 1, last).first;
        }
        if (first < range.first) {
            last_by_first_.emplace(first, range.first - 1);
        }
    }
}

std::vector<Range> RangeSet::gaps_in(Range range) const {
    std::vector<Range> gaps;
    auto held = last_by_first_.upper_bound(range.first);
    if (held != last_by_first_.begin() && std::prev(held)->second >= range.first) {
        --held;
    }
    for (; held != last_by_first_.end() && held->first <= range.last; ++held) {
        if (held->first > range.first) {
            gaps.push_back({range.first, held->first - 1});
        }
        if (held->second >= range.last) {
            return gaps;
        }
        range.first = held->second + 1;
    }
    gaps.push_back(range);
    return gaps;
}

std::optional<Range> RangeSet::front() const {
    if (last_by_first_.empty()) {
        return std::nullopt;
    }
    return Range{last_by_first_.begin()->first, last_by_first_.begin()->second};
}

std::optional<Range> RangeSet::back() const {
    if (last_by_first_.empty()) {
        return std::nullopt;
    }
    return Range{last_by_first_.rbegin()->first, last_by_first_.rbegin()->second};
}

std::vector<Range> RangeSet::ranges() const {
    std::vector<Range> all;
    all.reserve(last_by_first_.size());
    for (const auto& [first, last] : last_by_first_) {
        all.push_back({first, last});
    }
    return all;
}

Ledger::Ledger(std::optional<Index> last) : last_(last) {
    if (last) {
        free_.add({0, *last});
    }
}

std::optional<Index> Ledger::first_free() const {
    const auto range = free_.front();
    return range ? std::optional(range->first) : std::nullopt;
}

Range Ledger::take(Index count) {
    const Range lease = free_.front().value().head(count);
    free_.remove(lease);
    return lease;
}

void Ledger::release(Range lease) {
    for (const Range gap : covered_.gaps_in(lease)) {
        free_.add(gap);
    }
}

Index Ledger::cover(Range range) {
    if (!last_ || range.first > range.last || range.last > *last_) {
        throw std::out_of_range("a covered range lies outside the search");
    }
    Index fresh = 0;
    for (const Range gap : covered_.gaps_in(range)) {
        fresh += gap.size();
    }
    covered_.add(range);
    free_.remove(range);
    covered_count_ += fresh;
    return fresh;
}

std::optional<Index> Ledger::first_uncovered() const {
    const auto start = covered_.front();
    if (!start || start->first > 0) {
        return last_ ? std::optional<Index>(0) : std::nullopt;
    }
    return start->last == last_ ? std::nullopt : std::optional(start->last + 1);
}

double Ledger::uncovered_count() const {
    return first_uncovered() ? static_cast<double>(*last_ - covered_count_) + 1 : 0;
}

}  // namespace noncegrid
