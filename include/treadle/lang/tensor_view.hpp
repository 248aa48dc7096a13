#pragma once

#include <array>

#include "treadle/lang/memory.hpp"

namespace treadle {
namespace lang {

/// The shape and the strides of a tensor, which are arguments of its kernel.
class TensorLayout {
 public:
  /// Takes the offset, and then the size and the stride of each axis.
  explicit TensorLayout(Tuple scalars) : scalars_(std::move(scalars)) {}

  /// The rank is known while tracing, and an axis past it throws KernelError.
  std::size_t rank() const { return scalars_.size() / 2; }
  Value<Index> shape(std::size_t axis, const Where& where = Where::current()) const;
  /// In items. It may be 0 or negative.
  Value<std::int64_t> stride(std::size_t axis, const Where& where = Where::current()) const;
  /// The index in the buffer of the item whose coordinates are all 0.
  Value<Index> offset() const { return scalars_[0]; }
  /// The product of the shape.
  Value<Index> size() const;

  /// The coordinates of item `number`, counted with the last axis fastest. From size() on they are out of range.
  Tuple coordinates(const Operand& number) const;

 protected:
  const Tuple& scalars() const { return scalars_; }
  /// The index into `memory`. Unless that is unchecked, it is out of range if any coordinate is.
  Value<UIndex> position_in(const MemoryRef& memory, const std::vector<Operand>& coordinates, const Where& where) const;

 private:
  Tuple scalars_;
};

/// Whether each coordinate, which is an integer of any type, is from 0 to below its length.
Value<bool> is_within(const std::vector<Operand>& coordinates, const Tuple& lengths);

/// A coordinate for each axis, in braces or as a Tuple.
struct Place {
  Place(std::initializer_list<Operand> coordinates, const Where& where = Where::current())
      : coordinates(coordinates), where(where) {}
  Place(const Tuple& coordinates, const Where& where = Where::current());

  std::vector<Operand> coordinates;
  Where where;
};

}  // namespace lang

/// A Tensor as a kernel sees it. A coordinate past its own axis is out of range: a load gives 0 and a store is dropped.
///
///     out.store({row, column}, in[{column, row}]);
template <class T, bool readable, bool writable>
class TensorView : public lang::TensorLayout {
 public:
  using Item = T;

  TensorView(const lang::MemoryRef& memory, const Tuple& scalars) : TensorLayout(scalars), items_(memory) {}

  /// The buffer beneath, and a place's index in it, for atomics and runs.
  const View<T, readable, writable>& items() const { return items_; }
  Value<Index> position(const lang::Place& place) const {
    return {position_in(items_.memory(), place.coordinates, place.where), place.where};
  }

  /// As for a View. An unchecked one tests no coordinate.
  TensorView unchecked() const { return {items_.unchecked().memory(), scalars()}; }
  TensorView clipped() const { return {items_.clipped().memory(), scalars()}; }

  /// These two throw KernelError unless there is a coordinate for each axis.
  Value<T> operator[](const lang::Place& place) const
    requires readable
  {
    return items_[{position(place), place.where}];
  }
  void store(const lang::Place& place, const Operand& value) const
    requires writable
  {
    items_.store({position(place), place.where}, value);
  }

 private:
  View<T, readable, writable> items_;
};

/// As a kernel's argument, a tensor has a fixed number of axes. Its shape and strides come with each launch.
template <class T, unsigned axes, bool readable, bool writable>
struct TensorArgument : TensorView<T, readable, writable> {
  static constexpr unsigned declared_rank = axes;
  using TensorView<T, readable, writable>::TensorView;
};

/// As a Kernel's parameter each takes a Tensor of that type and rank.
template <class T, unsigned rank>
using TensorIn = TensorArgument<T, rank, true, false>;
template <class T, unsigned rank>
using TensorOut = TensorArgument<T, rank, false, true>;
template <class T, unsigned rank>
using TensorInOut = TensorArgument<T, rank, true, true>;

}  // namespace treadle
