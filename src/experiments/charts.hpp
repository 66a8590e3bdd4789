// The three kinds of chart in a report, as SVG. Every value is in hashes per second.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace noncegrid {

struct Bar {
    std::string label;
    double rate = 0;
    /// Drawn as an outline around the bar; 0 for none.
    double bound = 0;
    /// Bars of one series have one colour.
    std::size_t series = 0;
};

/// `note` says how to read the chart.
std::string bar_chart(const std::string& title, const std::string& note, const std::vector<Bar>& bars);

struct Curve {
    std::string label;
    /// Batch sizes and their rates, all above zero.
    std::vector<std::pair<std::uint64_t, double>> points;
};

/// Both axes are logarithmic.
std::string curve_chart(const std::string& title, const std::vector<Curve>& curves);

struct HeatMap {
    struct Cell {
        std::size_t column;
        std::size_t row;
        /// None if the shape was refused.
        std::optional<double> rate;
    };

    std::vector<std::string> columns;
    std::vector<std::string> rows;
    /// At least one has a rate above zero.
    std::vector<Cell> cells;
};

std::string heat_chart(const std::string& title, const HeatMap& map);

}  // namespace noncegrid
