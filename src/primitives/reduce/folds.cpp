#include "primitives/reduce/folds.hpp"

#include "base/lists.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/memory.hpp"

namespace treadle::primitives {

void count_to(const Operand& end, const std::function<void(const Value<UIndex>&)>& body) {
  for_({0, end.as(DType::UIndex), 1, Unroll::Never}, body);
}

Tuple fold_as_tree(const TypedMonoid& op, std::vector<Tuple> items) {
  for (Tuple& item : items) item.resize(op.identity.size());
  for (; items.size() > 1; items.resize(items.size() / 2)) {
    for (std::size_t k = 0; k < items.size() / 2; ++k) items[k] = op(items[2 * k], items[2 * k + 1]);
  }
  return items[0];
}

// Several running totals let the compiler use vectors, which it may not do for floats on its own.
Tuple fold_in_sequence(const TypedMonoid& op, const std::function<Tuple(const Tuple&)>& reader,
                       const Value<UIndex>& first, const Value<UIndex>& end) {
  constexpr unsigned block = 1024;
  const unsigned lanes = op.commutes ? 32 : 1;
  const auto item = [&](const Value<UIndex>& index) { return sublist(reader({index}), 0, op.identity.size()); };
  TupleVar total(constants(op.identity));
  Var<UIndex> next(first);
  const LocalTuples partials(op.identity, lanes);
  while_([&] { return end - next >= lanes; },
         [&] {
           count_to(lanes, [&](const Value<>& k) { partials.store(k, constants(op.identity)); });
           const Value<UIndex> start = next;
           const Value<UIndex> rows = minimum(end - start, block) / lanes;
           count_to(rows, [&](const Value<UIndex>& row) {
             count_to(lanes,
                      [&](const Value<>& k) { partials.store(k, op(partials[k], item(start + row * lanes + k))); });
           });
           for (unsigned half = lanes / 2; half > 0; half /= 2) {
             count_to(half, [&](const Value<>& k) { partials.store(k, op(partials[k], partials[k + half])); });
           }
           total.set(op(total.get(), partials[0]));
           next += rows * lanes;
         });
  for_(next, end, [&](const Value<>& index) { total.set(op(total.get(), item(index))); });
  return total.get();
}

LocalTuples::LocalTuples(const std::vector<Scalar>& model, std::uint64_t count)
    : columns_(map_list(model, [&](Scalar value) { return Local<>(value.type, count).unchecked(); })) {}

Tuple LocalTuples::operator[](const Operand& index) const {
  return map_list(columns_, [&](const InOut<>& column) { return column[index]; });
}

void LocalTuples::store(const Operand& index, const Tuple& values) const {
  for (std::size_t k = 0; k < columns_.size(); ++k) columns_[k].store(index, values[k]);
}

}  // namespace treadle::primitives
