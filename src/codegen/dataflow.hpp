// Records a hash's arithmetic as a graph. Each node is tagged with what it depends on; sums stay open so that
// they can be regrouped by tag, and each operation gets the machine form that the tuning asks for.
#pragma once

#include <map>
#include <vector>

#include "codegen/program.hpp"
#include "hashes/hash_rounds.hpp"

namespace noncegrid {

/// A sum that has not been added up yet.
struct Sum {
    struct Term {
        NodeId node;
        /// `add`, or one of the operations that rotate the node as they add it.
        Op op = Op::add;
        unsigned rotation = 0;
    };
    std::vector<Term> terms;

    friend Sum operator+(Sum left, const Sum& right) {
        left.terms.insert(left.terms.end(), right.terms.begin(), right.terms.end());
        return left;
    }
};

/// The `Ops` of hash_rounds.hpp, over symbolic values.
class Dataflow {
public:
    Dataflow(unsigned word_bits, Tuning tuning);

    Sum literal(WideWord word);
    Sum input(Op source, Stage stage, std::size_t index);
    Sum sigma(const Sum& value, Sigma shifts);
    Sum choose(const Sum& by, const Sum& set, const Sum& clear) { return apply(Op::choose, by, set, clear); }
    Sum majority(const Sum& a, const Sum& b, const Sum& c) { return apply(Op::majority, a, b, c); }
    Sum parity(const Sum& a, const Sum& b, const Sum& c, const Sum& d = {});
    Sum rotate_left(const Sum& value, unsigned bits);
    Sum rotate_left_to_add(const Sum& value, unsigned bits);
    Sum share(const Sum& value);
    void begin_round(std::size_t t) { round_ = t; }

    Sum apply(Op op, const Sum& a, const Sum& b = {}, const Sum& c = {});
    /// Adds the sum up.
    NodeId total(const Sum& value);

    std::vector<Node> release() { return std::move(nodes_); }

private:
    /// The operands of a sum or a parity: at most one that depends on x alone, one on y alone, and the rest.
    struct Regrouped {
        std::vector<NodeId> hoisted;
        std::vector<Sum::Term> inner;
    };

    NodeId intern(const Node& node);
    NodeId make(Op op, std::array<NodeId, 3> operands, WideWord immediate = 0);
    Regrouped regroup(const Sum& value, Op combine);
    NodeId fused_sigma_input(NodeId value, Sigma shifts, unsigned outer, unsigned fp64_rotations);
    bool is_inner(NodeId node) const { return nodes_[node].stage >= Stage::xy; }

    unsigned word_bits_;
    Tuning tuning_;
    std::size_t round_ = 0;
    std::vector<Node> nodes_;
    std::map<Node, NodeId> known_;
};

}  // namespace noncegrid
