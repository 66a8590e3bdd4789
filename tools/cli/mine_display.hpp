// What mine shows: a table and a live line on a terminal, a plain line a result in a pipe, or JSON records.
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

    /// Paragraphs in plain words: what was proved, and what this machine's rate would do in Bitcoin.
    std::vector<std::string> closing_words(const mining::Tally& tally) const;

private:
    enum class Form { table, lines, json };

    std::string status_line(const mining::Tally& tally) const;

    const MiningChoice& choice_;
    Form form_;
    bool has_headings_ = false;
    std::set<std::string> devices_;
    /// The last result's, to count the tries for the next block from.
    Index hashes_at_last_result_ = 0;
    Index hashes_ = 0;
    /// The tries that the accepted blocks took.
    double block_hashes_ = 0;
    Seconds next_log_line_{10};
};

}  // namespace noncegrid::cli
