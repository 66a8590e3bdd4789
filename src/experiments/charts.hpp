// The kinds of chart in a report, as SVG. A rate is in hashes per second.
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

struct Series {
    std::string label;
    /// Or else each point is a dot.
    bool is_line = false;
    /// At least one. On an axis that is logarithmic, all are above zero.
    std::vector<std::pair<double, double>> points;
};

struct Axes {
    std::string x_label;
    std::string y_label;
    bool x_is_whole = false;
    bool y_is_logarithmic = false;
};

std::string series_chart(const std::string& title, const Axes& axes, const std::vector<Series>& all);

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
