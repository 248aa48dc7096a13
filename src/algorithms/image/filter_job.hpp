#pragma once

#include "treadle/algorithms/image/filter.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::image {

/// A filter's buffers and boundary, as a kernel takes them.
struct FilterJob {
  Buffer<> items;
  Buffer<> weights;
  Boundary boundary;
  Param constant;
  Function writer;

  void add_to(KernelCall& call) const { call.with(items, weights, boundary, constant, writer); }

  Value<> item(const Operand& position) const { return items.view().unchecked()[position]; }
  Value<> weight(const Operand& number) const { return weights.view().unchecked()[number]; }
  Value<> zero() const { return cast(0, items.type()); }
  void write(const Value<Index>& position, const Value<>& sum) const { writer({position, position, sum, sum}); }
};

struct Neighbour {
  Value<Index> coordinate;
  Value<bool> exists;  ///< If not, the constant stands for it.
};

/// The item that the boundary puts at the coordinate `ahead - back` of an axis of `side` items.
Neighbour neighbour_at(Boundary boundary, const Value<Index>& ahead, const Value<Index>& back,
                       const Value<Index>& side);

/// For weights along one axis, whose consecutive items are `stride` apart.
void filter_lines(Stream& stream, const FilterJob& job, const FilterAxis& axis, std::uint64_t stride);

}  // namespace treadle::image
