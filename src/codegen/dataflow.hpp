// Records a hash's arithmetic as a graph. Sums and XORs are regrouped by what their terms depend on, so that
// as little as possible is left to do for each hash.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "codegen/graph.hpp"

namespace noncegrid {

/// Both are switched off only to show what they gain.
struct Sharing {
    /// Do work once for the job or for each x where possible, and compute only the tested digest words.
    bool hoist = true;
    /// Do the work that depends on y alone once for all x.
    bool share_schedule = true;
};

/// A sum that has not been added up yet.
struct Sum {
    std::vector<NodeId> terms;

    friend Sum operator+(Sum left, const Sum& right) {
        left.terms.insert(left.terms.end(), right.terms.begin(), right.terms.end());
        return left;
    }
};

/// The `Ops` of hashes/operations.hpp, over symbolic values.
class Dataflow {
public:
    static constexpr bool kWritesStepsOut = false;

    explicit Dataflow(HashKind hash, Sharing sharing = {});

    Sum literal(WideWord word);
    Sum rotate_left(const Sum& value, unsigned bits);
    Sum sigma(const Sum& value, Sigma shifts, std::size_t round = 0);
    template <class Function>
    Sum logic(Function /*function*/, const Sum& a, const Sum& b, const Sum& c) {
        return apply(Op::logic, a, b, c, kTruthTable<Function>);
    }
    template <class... Sums>
    Sum parity(const Sums&... values) {
        return parity_of({total(values)...});
    }
    Sum share(const Sum& value);
    template <class Constants>
    void repeat(std::span<Sum> state, const Constants& constants,
                const std::function<void(const Sum&)>& round) {
        graph_.round_constants.assign(constants.begin(), constants.end());
        repeat_rounds(state, round);
    }

    Sum apply(Op op, const Sum& a, const Sum& b, const Sum& c = {}, WideWord immediate = 0) {
        return {{make(op, {total(a), total(b), total(c)}, immediate)}};
    }
    Sum input(Op source, Stage stage, std::size_t index);
    /// Records `hash_block`, which changes `state`, as a loop over the blocks of the tail.
    void for_each_tail_block(std::span<Sum> state, const std::function<void()>& hash_block);
    Graph finish(std::span<const Sum> results);

private:
    /// The terms of a sum or an XOR: at most one for each stage that is hoisted, and the rest.
    struct Regrouped {
        std::vector<NodeId> hoisted;
        std::vector<NodeId> inner;
    };

    NodeId append(const Node& node);
    NodeId intern(const Node& node);
    NodeId make(Op op, std::array<NodeId, 3> operands, WideWord immediate = 0);
    /// Adds the sum up.
    NodeId total(const Sum& value);
    Regrouped regroup(const std::vector<NodeId>& terms, Op combine, bool constants_with_y);
    Sum parity_of(const std::vector<NodeId>& values);
    void repeat_rounds(std::span<Sum> state, const std::function<void(const Sum&)>& round);
    void record_loop(std::span<Sum> state, const Node& start, const std::function<void(NodeId start)>& body);
    Stage stage_of(NodeId node) const { return graph_.nodes[node].stage; }

    unsigned word_bits_;
    Sharing sharing_;
    Graph graph_;
    std::map<Node, NodeId> known_;
};

}  // namespace noncegrid
