#pragma once

#include "lang/trace.hpp"
#include "passes/optimization/ranges.hpp"

namespace treadle::passes {

/// Emits arithmetic into the current trace in the simplest form that gives the same bits.
class Identities {
 public:
  Identities() : trace_(Trace::current()), ranges_(trace_.function) {}

  Value<> emit(ir::Op op, DType type, Tuple operands);

  std::optional<Scalar> constant(const Value<>& value) const {
    return trace_.function.constant(Trace::position_of(value));
  }
  /// The result, if all the operands are constants.
  std::optional<Value<>> fold(ir::Op op, DType type, const Tuple& operands) const;

 private:
  using Result = std::optional<Value<>>;

  Result of_conversion(ir::Op op, DType type, const Value<>& a);
  Result of_not(const Value<>& a);
  Result of_select(const Tuple& operands) const;
  Result of_comparison(ir::Op op, const Value<>& a, const Value<>& b);
  Result with_constant(ir::Op op, const Value<>& a, Scalar b);
  Result unsigned_with_constant(ir::Op op, const Value<>& a, std::uint64_t b);

  std::uint64_t most(const Value<>& value) { return ranges_.most(Trace::position_of(value)); }
  /// Operand `k` of the node that made `value`, if that node is an `op`.
  Result made_by(const Value<>& value, ir::Op op, std::size_t k = 0) const;

  Trace& trace_;
  Ranges ranges_;
};

}  // namespace treadle::passes
