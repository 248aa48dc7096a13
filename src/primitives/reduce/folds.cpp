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

namespace {

using Reader = std::function<Tuple(const Value<UIndex>&)>;

/// Floats are summed in blocks, so that a long running total does not swamp its items.
constexpr unsigned fold_block = 1024;
/// A compiler may not reorder floats, so the fold has totals of its own for the lanes of several vectors.
constexpr unsigned running_totals = 32;

Tuple fold_in_order(const TypedMonoid& op, const Reader& item, const Value<UIndex>& count) {
  TupleVar total(constants(op.identity));
  count_to(count, [&](const Value<>& k) { total.set(op(total.get(), item(k))); });
  return total.get();
}

Tuple fold_in_lanes(const TypedMonoid& op, const Reader& item, const Value<UIndex>& count) {
  constexpr unsigned lanes = running_totals;
  const Tuple identity = constants(op.identity);
  const LocalTuples partials(op.identity, lanes);
  count_to(lanes, [&](const Value<>& k) { partials.store(k, identity); });
  count_to(count / lanes, [&](const Value<UIndex>& row) {
    count_to(lanes, [&](const Value<>& k) { partials.store(k, op(partials[k], item(row * lanes + k))); });
  });
  // The last row is moved back to end with the items, and leaves out those that have been counted.
  const Value<std::int32_t> counted = cast<std::int32_t>(lanes - count % lanes);
  if_(count % lanes != 0, [&] {
    count_to(lanes, [&](const Value<>& k) {
      // As a float this is no range test, at which the loop would be cut into parts too short for vectors.
      const Value<bool> is_new = cast<float>(cast<std::int32_t>(k)) >= cast<float>(counted);
      partials.store(k, op(partials[k], select(is_new, item(count - lanes + k), identity)));
    });
  });
  const LocalTuples folded(op.identity, lanes / 4);
  const auto quarters = [&](const Value<>& k) {
    return make_list(4, [&](unsigned j) { return partials[k + j * lanes / 4]; });
  };
  count_to(lanes / 4, [&](const Value<>& k) { folded.store(k, fold_as_tree(op, quarters(k))); });
  return fold_as_tree(op, make_list(lanes / 4, [&](unsigned k) { return folded[k]; }));
}

}  // namespace

Tuple fold_in_sequence(const TypedMonoid& op, const std::function<Tuple(const Tuple&)>& reader,
                       const Value<UIndex>& first, const Value<UIndex>& end, bool is_costly) {
  TupleVar total(constants(op.identity));
  Var<UIndex> next(first);
  while_([&] { return next < end; },
         [&] {
           const Value<UIndex> start = next;
           // The last block takes a rest that would not fill the lanes.
           const Value<UIndex> count = select(end - start < fold_block + running_totals, end - start, fold_block);
           Reader item = [&](const Value<UIndex>& k) { return sublist(reader({start + k}), 0, op.identity.size()); };
           if (is_costly) {
             const LocalTuples items(op.identity, fold_block + running_totals);
             count_to(count, [&](const Value<>& k) { items.store(k, item(k)); });
             item = [items](const Value<UIndex>& k) { return items[k]; };
           }
           const auto add_in_order = [&] { total.set(op(total.get(), fold_in_order(op, item, count))); };
           if (op.commutes) {
             if_(count < running_totals, add_in_order).else_([&] {
               total.set(op(total.get(), fold_in_lanes(op, item, count)));
             });
           } else {
             add_in_order();
           }
           next += count;
         });
  return total.get();
}

Tuple fold_in_sequence(const TypedMonoid& op, const Function& reader, const Value<UIndex>& first,
                       const Value<UIndex>& end) {
  constexpr unsigned least_costly_size = 16;
  return fold_in_sequence(op, reader, first, end, reader.size() >= least_costly_size);
}

void fold_across(
    const std::vector<Scalar>& identity, const Value<UIndex>& lines, const Value<UIndex>& length, bool is_costly,
    const std::function<Tuple(const Tuple& total, const Value<UIndex>& line, const Value<UIndex>& place)>& step,
    const std::function<void(const Value<UIndex>& line, const Tuple& total)>& finish) {
  const LocalTuples totals(identity, most_lines_across);
  count_to(lines, [&](const Value<>& line) { totals.store(line, constants(identity)); });
  const auto take_places = [&](const Value<UIndex>& first, unsigned places) {
    count_to(lines, [&](const Value<>& line) {
      Tuple total = totals[line];
      for (unsigned k = 0; k < places; ++k) total = step(total, line, first + k);
      totals.store(line, total);
    });
  };
  // Four neighbouring items of a line are then one load.
  const Value<UIndex> grouped = is_costly ? Value<UIndex>(0) : Value<UIndex>(length / 4 * 4);
  if (!is_costly) count_to(length / 4, [&](const Value<UIndex>& group) { take_places(4 * group, 4); });
  for_({grouped, length, 1, Unroll::Never}, [&](const Value<UIndex>& place) { take_places(place, 1); });
  count_to(lines, [&](const Value<>& line) { finish(line, totals[line]); });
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
