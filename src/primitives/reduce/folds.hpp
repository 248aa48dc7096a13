// One thread's combination of many items. An item may have further values after those that the operation takes.
#pragma once

#include "treadle/lang/memory.hpp"
#include "treadle/primitives/monoid.hpp"

namespace treadle::primitives {

/// A loop from 0 that is left for the C compiler to make vectors of.
void count_to(const Operand& end, const std::function<void(const Value<UIndex>&)>& body);

/// Local arrays that together hold tuples of the types of `model`. The caller promises that indices are in range.
class LocalTuples {
 public:
  LocalTuples(const std::vector<Scalar>& model, std::uint64_t count);

  Tuple operator[](const Operand& index) const;
  void store(const Operand& index, const Tuple& values) const;

 private:
  std::vector<InOut<>> columns_;
};

/// Of a power of two of items, in their order.
Tuple fold_as_tree(const TypedMonoid& op, std::vector<Tuple> items);

/// Of what `reader` gives from `first` to below `end`, in the form that suits a CPU. It may read an item twice. A
/// costly reader, or one that divides its position, runs in long loops of its own; the result is the same.
Tuple fold_in_sequence(const TypedMonoid& op, const std::function<Tuple(const Tuple&)>& reader,
                       const Value<UIndex>& first, const Value<UIndex>& end, bool is_costly);
Tuple fold_in_sequence(const TypedMonoid& op, const Function& reader, const Value<UIndex>& first,
                       const Value<UIndex>& end);

/// Lines that are too short to fill a CPU's vectors are folded side by side, up to this many.
inline constexpr std::uint64_t most_lines_across = 256;
/// Starts `lines` totals at `identity`, calls `step` for each line and each of its `length` places in order, and
/// `finish` for each line.
void fold_across(
    const std::vector<Scalar>& identity, const Value<UIndex>& lines, const Value<UIndex>& length, bool is_costly,
    const std::function<Tuple(const Tuple& total, const Value<UIndex>& line, const Value<UIndex>& place)>& step,
    const std::function<void(const Value<UIndex>& line, const Tuple& total)>& finish);

}  // namespace treadle::primitives
