// What `mine` shows: a table and a live line on a terminal, one plain line for each result in a pipe, or JSON
// records.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "mining/run.hpp"
#include "tools/cli/mine_options.hpp"

namespace noncegrid::cli {

class MiningDisplay {
public:
    MiningDisplay(const MiningChoice& choice, bool as_json);

    /// On a terminal, says what is about to happen.
    void open() const;
    void show(const mining::Result& result);
    void update(const mining::Tally& tally);
    /// The summary record, or else the closing sentences.
    void close(const mining::MiningOutcome& outcome, std::string_view backend) const;

    /// Paragraphs in plain words: what was mined, and how long this machine would need for a real Bitcoin
    /// block.
    std::vector<std::string> closing_words(const mining::Tally& tally) const;

private:
    enum class Form { table, lines, json };

    std::string status_line(const mining::Tally& tally) const;

    const MiningChoice& choice_;
    Form form_;
    bool has_headings_ = false;
    /// The GPUs whose joining has been logged.
    std::set<std::string> devices_;
    /// The live line shows the tries since the last result, which is the difference of these two.
    Index hashes_at_last_result_ = 0;
    Index hashes_ = 0;
    /// The tries that the accepted blocks took.
    double block_hashes_ = 0;
    /// Without a terminal the live line is logged instead, at intervals that double.
    Seconds next_log_line_{10};
};

}  // namespace noncegrid::cli
