// Records arithmetic on vectors, and writes it as AVX-512 instructions that keep to registers 16 to 31. It is
// an `Ops` of hashes/operations.hpp, so the hash's own definition can be run on it.
#pragma once

#include <optional>
#include <set>

#include "cpu/woven/writer/assembly.hpp"
#include "hashes/operations.hpp"

namespace noncegrid::woven {

class VectorCode {
public:
    struct Value {
        VectorCode* code;
        std::size_t node;

        Value operator+(Value other) const { return code->sum(*this, other); }
    };

    /// One operation, or with no `mnemonic` a value that is already in memory.
    struct Node {
        std::string mnemonic;
        std::vector<std::size_t> operands;
        std::optional<unsigned> immediate;
        std::optional<std::uint32_t> constant;
        /// Where the value is, or for a store where it goes.
        std::optional<Address> address;
        /// Memory holds one word, which every lane gets.
        bool is_broadcast = false;
    };

    Value literal(std::uint32_t word) { return record({.constant = word, .is_broadcast = true}); }
    Value load(Address address) { return record({.address = address}); }
    Value broadcast(Address address) { return record({.address = address, .is_broadcast = true}); }
    void store(Address address, Value value);

    Value sigma(Value value, Sigma sigma, std::size_t round = 0);
    template <class Function>
    Value logic(Function /*function*/, Value a, Value b, Value c) {
        return record({"vpternlogd", {a.node, b.node, c.node}, kTruthTable<Function>});
    }
    static Value share(Value value) { return value; }

    /// In each quarter, turns a0 a1 a2 a3 and b0 b1 b2 b3 into a0 b0 a1 b1 and a2 b2 a3 b3.
    std::array<Value, 2> interleave(Value a, Value b);
    /// Transposes each quarter of four vectors as a 4 by 4 matrix.
    std::array<Value, 4> transpose(const std::array<Value, 4>& rows);

    /// The instructions for all the stores: first for the low 256 bits of every vector, and then for the
    /// high. Beside the SHA extensions, that is 13% faster than 512 bits at once. Adds the literals that they
    /// read to `literals`.
    Lines write(std::set<std::uint32_t>& literals) const;

private:
    Value record(Node node);
    Value sum(Value a, Value b);

    std::vector<Node> nodes_;
};

}  // namespace noncegrid::woven
