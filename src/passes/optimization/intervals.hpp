#pragma once

#include "treadle/passes/target.hpp"

namespace treadle::passes {

/// The integers from `least` to `most`.
struct Interval {
  __extension__ using Bound = __int128;

  Bound least = 0;
  Bound most = 0;

  /// All the values of an integer type of fixed width, or of bool.
  static Interval of(DType type);

  bool holds(const Interval& other) const { return least <= other.least && other.most <= most; }
  bool is_one_number() const { return least == most; }
  bool operator==(const Interval&) const = default;
};

/// The least interval that holds both.
Interval hull(const Interval& a, const Interval& b);

/// For each node of a kernel that is not yet specialised: an interval that holds every value that it takes, if it is an
/// integer or a bool. That of a Variable holds all that is written to it. Conditions of branches are not considered.
///
/// With small sizes, `i = global_index()` is in [0, 2^29] and `i - 1` in [-1, 2^29 - 1]. A result that may wrap, such
/// as `i * i * i`, gets the whole range of its type, and `(i * i * i) % 1000` is then in [-999, 999].
std::vector<Interval> intervals_of(const ir::Function& kernel, const Variant& variant);

}  // namespace treadle::passes
