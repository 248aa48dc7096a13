#pragma once

#include "treadle/lang/control.hpp"

namespace treadle::passes {

/// Does the arithmetic of an atomic update by compare-exchange, and gives the item's former value. `access` emits an
/// atomic operation on the item's bits.
inline Value<> update_by_exchange(const ir::Node& update, const Value<>& operand,
                                  const std::function<Value<>(ir::Op, const Tuple&)>& access) {
  Var<> seen(access(ir::Op::AtomicLoad, {}));
  loop_([&] {
    const Value<> expected = seen.get();
    const Value<> result =
        lang::binary(ir::arithmetic_of(update.op), bitcast(expected, update.type), operand, update.where);
    seen = access(ir::Op::AtomicCompareExchange, {expected, bitcast(result, expected.type())});
    if_(seen == expected, [] { break_(); });
  });
  return bitcast(seen, update.type);
}

}  // namespace treadle::passes
