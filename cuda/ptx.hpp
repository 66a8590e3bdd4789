// Writes a program's arithmetic as PTX, NVIDIA's portable assembly language. As C++, the same code would take
// NVRTC several times as long to compile.
//
// A hash's speed is limited by the integer ALU, which runs logic, shifts and additions. Some nodes are
// written for units that would otherwise be idle: the multiplier, also called the FMA pipe, which runs IMAD,
// FMUL and dp4a; and the FP64 unit.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "codegen/program.hpp"

namespace noncegrid {

struct PtxTarget {
    /// Such as 90 for sm_90.
    int architecture;
    /// Whether words are sliced across a warp; see kernels/slices.cuh.
    bool sliced = false;
    /// The length of the array `zeros`; see Tuning::kept_zeros.
    unsigned kept_zeros = 0;
};

/// Whether `ptx_statement` can compute the node.
constexpr bool is_arithmetic(Op op) {
    return op >= Op::add && op <= Op::opaque;
}

/// CUDA source that computes `run`, a list of arithmetic nodes, in one `asm` statement. Each node that is
/// read after it gets a variable: v12 for node 12. `source` gives the expression for a node outside the run.
std::string ptx_statement(const Program& program, std::span<const NodeId> run, PtxTarget target,
                          const std::function<std::string(NodeId)>& source);

}  // namespace noncegrid
