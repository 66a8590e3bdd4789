// Sorts the results of one or more runs into the parts of a report, and draws each part's figures.
#pragma once

#include <string>
#include <vector>

#include "bench/results.hpp"

namespace noncegrid {

struct BenchRun {
    /// The file that it was saved in, or empty.
    std::string label;
    std::vector<BenchResult> results;
};

/// The results of one experiment and group. It points into the runs.
struct Section {
    struct Row {
        const BenchRun* run;
        std::size_t run_number;
        const BenchResult* result;
        /// The same measurement in the earliest run that has it, unless that is this row.
        const BenchResult* baseline;
    };

    Experiment experiment;
    std::string group;
    /// A measurement's rows from different runs lie together.
    std::vector<Row> rows;
    /// Whether the rows come from more than one run.
    bool compared = false;

    std::string title() const;
};

std::vector<Section> sections_of(const std::vector<BenchRun>& runs);

struct Figure {
    /// Fit for a file's name: lower-case letters, digits and hyphens.
    std::string name;
    std::string title;
    std::string svg;
};

/// Nothing if the section has no rates. Throws ResourceError if gnuplot is missing.
std::vector<Figure> draw_figures(const Section& section);

/// "10,000"
std::string with_commas(std::uint64_t number);

}  // namespace noncegrid
