#pragma once

#include "treadle/lang/function.hpp"

namespace treadle {

class KernelCall;

/// A Monoid traced for items of known types.
struct TypedMonoid {
  std::vector<Scalar> identity;  ///< One for each value of an item, in its type.
  Function function;             ///< Takes the earlier item's values and then the later's.
  bool commutes = false;

  /// Inlines it into the code being traced, so it serves as a Combine.
  Tuple operator()(const Tuple& earlier, const Tuple& later) const;
  /// Lets a KernelCall list it.
  void add_to(KernelCall& call) const;
};

/// An associative operation and its identity. It need not commute.
class Monoid {
 public:
  /// `combine` takes an earlier item's values and then a later one's. The identity has a number for each value.
  Monoid(const std::vector<Scalar>& identity, Callable combine);

  /// These work on each value of a tuple apart. NaN spreads.
  static Monoid sum();
  static Monoid product();
  static Monoid minimum();
  static Monoid maximum();
  /// For bools.
  static Monoid any() { return maximum(); }
  static Monoid all() { return minimum(); }

  /// For items of a key, an unsigned index and any further values: the item with the least or greatest key, and among
  /// equal keys the lowest index. A NaN key beats all others. The identity has the highest index.
  static Monoid argmin();
  static Monoid argmax();

  /// The same, with the caller's promise that the order of the operands does not matter. Reductions are then faster.
  Monoid commutative() const;

  /// Throws ArgumentError, starting with `caller`, if the operation does not suit the types.
  TypedMonoid typed(std::string_view caller, const std::vector<DType>& types) const;

 private:
  Monoid(ir::Op op, Scalar (*identity_of)(DType));
  static Monoid extreme_item(bool least);

  std::function<std::vector<Scalar>(const std::vector<DType>&)> identity_;
  Callable combine_;
  std::optional<ir::Op> built_in_;
  bool commutes_ = false;
};

}  // namespace treadle
