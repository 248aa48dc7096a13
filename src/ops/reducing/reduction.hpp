// What reductions and scans share.
#pragma once

#include "ops/elementwise/kinds.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/axes.hpp"
#include "treadle/ops/creation.hpp"

namespace treadle::ops {

enum class Nan : std::uint8_t { Spreads, Skipped };

/// The axes that one call reduces, in arrays of the shape and count of `x`.
class Reduction {
 public:
  Reduction(const char* name, const Array& x, const Axes& axes, bool keepdims);

  const char* name() const { return name_; }
  /// How many items make each result; the most that may, if they are counted.
  std::int64_t length() const { return length_; }
  /// Whether that number is on the device.
  bool is_counted() const { return is_counted_; }

  /// The terms of each result as arrays of the result's shape, if it is better to combine those elementwise. That is so
  /// for a short axis of many computed items, such as the coordinates of all pairs of points, whose results need then
  /// never be stored.
  std::vector<Array> unrolled(const Array& terms) const;

  std::vector<Array> operator()(const std::vector<Array>& tuple, const Monoid& op) const;

 private:
  const char* name_;
  std::vector<std::size_t> axes_;
  std::optional<Shape> kept_shape_;
  std::int64_t length_ = 1;
  bool is_counted_;
};

/// The narrowest unsigned type that counts to `most` and has two values to spare.
constexpr ItemType counting_type(std::int64_t most) { return most < (1LL << 32) - 2 ? uint32 : uint64; }

/// A sum or a product, over all items or running.
struct Accumulation {
  enum Operation : std::uint8_t { Sum, Product };

  /// `length` is the most items that make one result.
  Accumulation(Operation operation, Nan nan, const Array& x, OptionalType wanted, std::int64_t length);

  /// The result, from what `op` made of the terms.
  Array result(const std::vector<Array>& combined) const;

  ItemType type;             ///< Of the result.
  std::vector<Array> terms;  ///< In the type in which they are combined. Float factors have their exponents apart.
  Monoid op;
};

/// Items with an index each, to find the least or greatest by. NaN that is skipped loses to every number.
class Contest {
 public:
  /// `indices` are of a counting_type().
  Contest(bool least, Nan nan, const Array& x, const Array& indices);

  const std::vector<Array>& entries() const { return entries_; }
  const Monoid& op() const { return op_; }

  // These take what op() made of the entries.
  Array value(const std::vector<Array>& winner) const;
  Array is_all_nan(const std::vector<Array>& winner) const;
  Array is_empty(const std::vector<Array>& winner) const;

 private:
  bool skips_;
  std::uint64_t no_index_;
  std::vector<Array> entries_;
  Monoid op_;
};

/// Each item's index along an axis, as a counting_type(), without waiting for a count.
Array indices_along(const Array& x, std::size_t axis);

/// The minimum or maximum of real numbers.
Monoid extreme_monoid(bool least, Nan nan, ItemType type);

}  // namespace treadle::ops
