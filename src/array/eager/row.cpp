#include "array/eager/row.hpp"

#include "array/schedule/program.hpp"
#include "base/lists.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::lazy::eager {

Value<> as_word(const Value<>& value) {
  const DType type = value.type();
  return cast<std::uint64_t>(type == DType::Bool || type == DType::UIndex ? value : bitcast(value, bits_type(type)));
}

Value<> from_word(const Value<>& word, DType type) {
  if (type == DType::Bool) return word != 0;
  return type == DType::UIndex ? cast(word, type) : bitcast(cast(word, bits_type(type)), type);
}

Tuple Row::load(std::size_t operand, const Value<>& column) const {
  const auto& [memory, type, first, step] = operands_[operand];
  return load_item(memory, type, cast<UIndex>(first + cast<std::uint64_t>(column) * step));
}

Tuple Row::load_all(std::size_t operands, const Value<>& column) const {
  Tuple parts;
  for (std::size_t k = 0; k < operands; ++k) parts = joined(std::move(parts), load(k, column));
  return parts;
}

void Row::store(std::size_t operand, const Value<>& column, const Tuple& item) const {
  const auto& [memory, type, first, step] = operands_[operand];
  write_item(memory, type, cast<UIndex>(first + cast<std::uint64_t>(column) * step), item);
}

void Row::for_each_column(const std::function<void(const Value<>&)>& body) const {
  const auto visit = [&](const Value<>& column) { body(column); };
  lanes_ ? for_({lanes_->own, columns_, lanes_->count}, visit) : for_(0, columns_, visit);
}

Tuple Row::fold(const TypedMonoid& op, const std::function<Tuple(const Value<>&)>& item) const {
  if (!lanes_) {
    return primitives::fold_in_sequence(op, [&](const Tuple& column) { return item(column[0]); }, 0, columns_, false);
  }
  TupleVar total(constants(op.identity));
  for_each_column([&](const Value<>& column) { total.set(op(total.get(), item(column))); });
  const Value<UIndex> thread = cast<UIndex>(local_index());
  const auto publish = [&] {
    const Tuple own = total.get();
    for (unsigned k = 0; k < own.size(); ++k) lanes_->scratch.store(thread + k * lanes_->threads, as_word(own[k]));
  };
  publish();
  Var<UIndex> half(lanes_->count >> 1);
  while_([&] { return half != 0; },
         [&] {
           shared_barrier();
           if_(lanes_->own < half, [&] {
             total.set(op(total.get(), make_list(op.identity.size(), [&](unsigned k) {
                            return from_word(lanes_->scratch[thread + half + k * lanes_->threads], op.identity[k].type);
                          })));
             publish();
           });
           half >>= 1;
         });
  shared_barrier();
  return total.get();
}

void Row::store_folded(std::size_t operand, const Tuple& item) const {
  const auto write = [&] { store(operand, Value<UIndex>(0), item); };
  lanes_ ? void(if_(lanes_->has_row && lanes_->own == 0, write)) : write();
}

}  // namespace treadle::lazy::eager
