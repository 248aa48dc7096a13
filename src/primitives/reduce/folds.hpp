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

/// Of what `reader` gives from `first` to below `end`, in the form that suits a CPU.
Tuple fold_in_sequence(const TypedMonoid& op, const std::function<Tuple(const Tuple&)>& reader,
                       const Value<UIndex>& first, const Value<UIndex>& end);

}  // namespace treadle::primitives
