// Runs the stages of a Program on the host.
#pragma once

#include <functional>
#include <span>

#include "codegen/program.hpp"

namespace noncegrid {

/// Computes many independent sets of values at once, one in each lane.
template <class Word>
class Interpreter {
public:
    /// Gives the value of an input node in one lane.
    using Inputs = std::function<WideWord(const Node& input, std::size_t lane)>;

    Interpreter(const Program& program, std::size_t lanes);
    virtual ~Interpreter() = default;

    std::size_t lanes() const { return lanes_; }
    std::span<Word> operator[](NodeId id) { return {&values_[id * stride_], lanes_}; }

    /// Gives the node the same word in all lanes.
    virtual void fill(NodeId id, Word word);
    /// The table that a loop over the tail reads.
    void set_tail(std::span<const Word> table) { tail_ = table; }

    /// The exports of the earlier stages must be in place. Only the first `lanes` get their inputs.
    void run(Stage stage, std::size_t lanes = 0, const Inputs& inputs = {});

protected:
    /// For an operation from `add` to `copy`.
    virtual void compute_node(NodeId id);

    const Program& program() const { return program_; }

private:
    using Steps = std::span<const NodeId>;

    void run_steps(Steps steps, std::size_t lanes, const Inputs& inputs);
    void run_loop(NodeId start, Steps body);

    const Program& program_;
    std::size_t lanes_;
    std::size_t stride_;
    std::vector<Word> values_;
    std::span<const Word> tail_;
    WideWord round_constant_ = 0;
    bool has_literals_ = false;
};

extern template class Interpreter<std::uint32_t>;
extern template class Interpreter<std::uint64_t>;

}  // namespace noncegrid
