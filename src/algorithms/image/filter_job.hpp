#pragma once

#include "treadle/algorithms/image/filter.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::image {

/// A filter's buffers, boundary and arithmetic, as a kernel takes them. Sums have the weights' type. If that is u64,
/// they are the bits of doubles, which the device lacks.
struct FilterJob {
  Buffer<> items;
  Buffer<> weights;
  Boundary boundary;
  Param constant;
  std::optional<Param> divisor;
  Summation summation;
  bool skips_zeros;
  Function writer;

  void add_to(KernelCall& call) const {
    call.with(items, weights, boundary, constant, divisor, summation, skips_zeros, writer);
  }

  bool is_emulated() const { return weights.type() == DType::U64; }

  /// In the sums' type.
  Value<> item(const Operand& position) const;
  Value<> weight(const Operand& number) const { return weights.view().unchecked()[number]; }
  Value<> zero() const { return cast(0, weights.type()); }
  Value<bool> is_zero(const Value<>& weight) const;

  // A sum along a line of `taps` weights is its start, and then a term for each of the first terms() weights.
  Value<> start(const Value<UIndex>& taps, const std::function<Value<>(const Value<UIndex>& tap)>& item_at) const;
  Value<UIndex> terms(const Value<UIndex>& taps) const;
  /// `opposite` gives the item under the weight as far from the other end.
  Value<> add_term(const Value<>& sum, const Value<>& weight, const Value<>& item,
                   const std::function<Value<>()>& opposite = nullptr) const;

  void write(const Value<UIndex>& position, const Value<>& sum) const;
};

struct Neighbour {
  Value<UIndex> coordinate;
  Value<bool> exists;  ///< If not, the constant stands for it.
};

/// The item that the boundary puts at the coordinate `ahead - back` of an axis of `side` items.
Neighbour neighbour_at(Boundary boundary, const Value<UIndex>& ahead, const Value<UIndex>& back,
                       const Value<UIndex>& side);

/// For weights along one axis, whose consecutive items are `stride` apart.
void filter_lines(Stream& stream, const FilterJob& job, const FilterAxis& axis, std::uint64_t stride);

}  // namespace treadle::image
