// Tells the user how a search is going: a live line on a terminal, log lines elsewhere, or JSON records.
#pragma once

#include "engine/progress.hpp"
#include "engine/request.hpp"

namespace noncegrid::cli {

void warn_if_range_is_hopeless(const Request& request);

class ProgressDisplay {
public:
    ProgressDisplay(const Request& request, bool as_records);

    void update(const Progress& progress);

private:
    /// Unset where there is no single answer to wait for.
    std::optional<Seconds> expected_time(const Progress& progress) const;
    /// Unset unless the search is for records. It does not shrink while the search runs.
    std::optional<Seconds> time_to_next_record(const Progress& progress) const;
    /// Logs the best hash, if it is new.
    void announce_record(const Progress& progress);
    /// The chance that a search this long would have found a solution.
    double chance_by_now(const Progress& progress) const;
    std::string status_line(const Progress& progress) const;
    std::string progress_record(const Progress& progress) const;
    void give_advice(const Progress& progress);

    const Request& request_;
    bool as_records_;
    Seconds next_record_{0};
    Seconds next_log_line_;
    std::optional<Digest> announced_;
    bool forecast_given_ = false;
    bool hint_given_ = false;
};

}  // namespace noncegrid::cli
