#pragma once

#include "treadle/lang/control.hpp"
#include "treadle/passes/target.hpp"
#include "treadle/primitives/monoid.hpp"

namespace treadle::primitives {

/// Whether combine_atomically() can apply the operation on this target.
inline bool combines_atomically(const TypedMonoid& op, const Target& target) {
  if (!op.commutes || op.identity.size() != 1) return false;
  const unsigned bytes = size_of(op.identity[0].type);
  return bytes == 4 || (bytes == 8 && target.has_atomics64);
}

/// Combines `value` into a cell that holds the bits of another. The cell is right once all threads are done.
///
/// A thread takes what the cell holds and puts back the combination; if that displaces another thread's, it goes again
/// with what it displaced. Unlike a failed compare-exchange, each such meeting still merges two values.
inline void combine_atomically(const InOut<>& cells, const Value<>& index, const Value<>& value, Scalar identity,
                               const std::function<Value<>(const Value<>& cell, const Value<>& held)>& combine) {
  const Scalar empty(cells.type(), identity.bits);
  Var<> held(value);
  loop_([&] {
    const Value<> both = combine(bitcast(cells.atomic_exchange(index, empty), value.type()), held.get());
    const Value<> displaced = cells.atomic_exchange(index, bitcast(both, cells.type()));
    if_(displaced == empty, [] { break_(); });
    held = bitcast(displaced, value.type());
  });
}

inline void combine_atomically(const InOut<>& cells, const Value<>& index, const Value<>& value,
                               const TypedMonoid& op) {
  combine_atomically(cells, index, value, op.identity[0],
                     [&](const Value<>& cell, const Value<>& held) { return op({cell}, {held})[0]; });
}

}  // namespace treadle::primitives
