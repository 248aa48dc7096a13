// Tiles: small matrices that a whole workgroup holds and computes with. docs/reference/tiles.md is their manual.
//
// Which thread holds which item is Treadle's choice. The whole workgroup must reach each call, with the same arguments.
#pragma once

#include <functional>
#include <memory>

#include "treadle/lang/tensor_view.hpp"

namespace treadle::tiles {

/// Each is a power of two.
struct Sides {
  unsigned rows = 1;
  unsigned columns = 1;

  bool operator==(const Sides&) const = default;
};

class Staged;
class Stages;

/// Like a Value it never changes. The workgroup's size is a power of two from 32, and a thread holds at most 256 items.
class Tile {
 public:
  /// From what items() gave for a tile of those sides.
  Tile(Sides sides, Tuple items, const Where& where = Where::current());
  /// One whose items are in Shared memory already.
  explicit Tile(std::shared_ptr<const Staged> staged);
  // With no move, an assignment reaches each Value's own, which checks it.
  Tile(const Tile&) = default;
  Tile& operator=(const Tile&) = default;
  ~Tile() = default;

  Sides sides() const { return sides_; }
  DType type() const { return items_[0].type(); }
  /// The calling thread's share. Tiles of the same sides are shared out alike.
  const Tuple& items() const { return items_; }
  /// The one item of a 1 x 1 tile. It is uniform, so a branch or a loop with tile operations may depend on it.
  Value<> item(const Where& where = Where::current()) const;
  bool is_staged() const;
  /// The same in Shared memory. It is copied there now, unless it came from there.
  std::shared_ptr<const Staged> staged(const Where& where = Where::current()) const;

  /// Applies any function of one value, such as a maths function, to each item.
  Tile map(const std::function<Value<>(const Value<>&)>& function) const;
  Tile cast(DType type) const;
  Tile transposed(const Where& where = Where::current()) const;
  /// Repeats it along each side of 1.
  Tile broadcast_to(Sides sides, const Where& where = Where::current()) const;

 private:
  Sides sides_;
  Tuple items_;
  std::shared_ptr<const Staged> staged_;
};

Tile full(Sides sides, DType type, const Operand& value);
/// Each item's own row or column, as an Index.
Tile row_indices(Sides sides, const Where& where = Where::current());
Tile column_indices(Sides sides, const Where& where = Where::current());

/// A Tile, or one value for every item.
struct TileOperand {
  TileOperand(const Tile& tile, const Where& where = Where::current()) : tile(tile), single(0, where) {}
  template <std::convertible_to<Operand> V>
  TileOperand(const V& value, const Where& where = Where::current()) : single(value, where) {}

  std::optional<Tile> tile;
  Operand single;
};

/// The sides that both broadcast to. Throws KernelError if there are none.
Sides common_sides(Sides a, Sides b, const Where& where = Where::current());

/// Applies a function to the corresponding items of operands that broadcast. At least one is a Tile.
Tile map(const std::vector<TileOperand>& operands, const std::function<Value<>(const std::vector<Operand>&)>& function);
/// The same for one of the language's binary operations.
Tile combine(ir::Op op, const TileOperand& a, const TileOperand& b);

#define TREADLE_ITEMWISE(name, op, first, second) \
  inline Tile name(const TileOperand& a, const TileOperand& b) { return combine(ir::Op::op, first, second); }
/// Item by item, as for values.
TREADLE_ITEMWISE(operator+, Add, a, b)
TREADLE_ITEMWISE(operator-, Subtract, a, b)
TREADLE_ITEMWISE(operator*, Multiply, a, b)
TREADLE_ITEMWISE(operator/, Divide, a, b)
TREADLE_ITEMWISE(operator&, And, a, b)
TREADLE_ITEMWISE(operator|, Or, a, b)
TREADLE_ITEMWISE(operator==, Equal, a, b)
TREADLE_ITEMWISE(operator!=, NotEqual, a, b)
TREADLE_ITEMWISE(operator<, Less, a, b)
TREADLE_ITEMWISE(operator<=, LessEqual, a, b)
TREADLE_ITEMWISE(operator>, Less, b, a)
TREADLE_ITEMWISE(operator>=, LessEqual, b, a)
TREADLE_ITEMWISE(minimum, Min, a, b)
TREADLE_ITEMWISE(maximum, Max, a, b)
#undef TREADLE_ITEMWISE

Tile select(const Tile& condition, const TileOperand& chosen, const TileOperand& otherwise);

/// An operation that is associative and commutative.
using Reducer = std::function<Value<>(const Value<>&, const Value<>&)>;
/// Combines the items along axis 0 or 1. That side of the result is 1, so it broadcasts back.
Tile reduce(const Tile& tile, unsigned axis, const Reducer& op, const Where& where = Where::current());
/// It sums in the type that dot() does.
Tile sum(const Tile& tile, unsigned axis, const Where& where = Where::current());
Tile min(const Tile& tile, unsigned axis, const Where& where = Where::current());
Tile max(const Tile& tile, unsigned axis, const Where& where = Where::current());

/// How a product takes factors of f32.
enum class Precision : std::uint8_t {
  Full,
  Tf32,  ///< A device may cut them to 11 significant bits, and so use its tensor cores.
};

/// The matrix product, of factors that have one type. 8- and 16-bit floats are summed in f32, and such integers in
/// i32. The order and the rounding of the sum are the device's.
Tile dot(const Tile& a, const Tile& b, Precision precision = Precision::Full, const Where& where = Where::current());
/// `sum + dot(a, b)`, accumulated in place.
Tile dot(const Tile& a, const Tile& b, const Tile& sum, Precision precision = Precision::Full,
         const Where& where = Where::current());

/// A Tile that can change, and so go round a loop.
class TileVar {
 public:
  explicit TileVar(const Tile& initial) : sides_(initial.sides()), items_(initial.items()) {}

  Tile get() const { return {sides_, items_.get()}; }
  /// The type stays that of the first, and the tile is broadcast to its sides.
  void set(const Tile& tile, const Where& where = Where::current()) {
    items_.set(tile.broadcast_to(sides_, where).items(), where);
  }

 private:
  Sides sides_;
  TupleVar items_;
};

/// The part of a tensor that has those sides in its last two axes, from a corner that has a coordinate for every axis.
/// A tensor with one axis counts as a row. A window may reach outside the tensor.
struct Window {
  template <class T, bool readable, bool writable>
  Window(const TensorView<T, readable, writable>& tensor, const lang::Place& corner, Sides sides)
      : Window(tensor, tensor.items().memory(), corner, sides) {
    is_readable = readable;
    is_writable = writable;
  }
  Window(lang::TensorLayout layout, const lang::MemoryRef& memory, const lang::Place& corner, Sides sides);

  lang::TensorLayout layout;
  lang::MemoryRef memory;
  Tuple corner;
  Sides sides;
  Where where;
  bool is_readable = true;
  bool is_writable = true;
};

/// Items outside the tensor are `outside`.
Tile load(const Window& window, const Operand& outside = 0);
/// The tile has the tensor's type, and is broadcast to the window's sides. Items outside the tensor are dropped.
void store(const Window& window, const Tile& tile);

/// Loads the windows of a loop's later iterations into Shared memory while the present one computes.
///
///     const Pipeline slices(steps, [&](const Value<Index>& k) { return std::vector{Window(a, {row, k * 32}, {64,
///     32})}; }); for_(0, steps, [&](const Value<Index>& k) { use(slices.take(k)[0]); });
class Pipeline {
 public:
  /// Gives the windows of an iteration, with the same tensors and sides each time. Items outside a tensor are 0.
  using Windows = std::function<std::vector<Window>(const Value<Index>& step)>;

  /// Memory holds `stages` iterations, from 2 to 8. `windows` is kept, and is traced again by take().
  Pipeline(const Operand& steps, Windows windows, unsigned stages = 2);

  /// Call it with 0, 1, 2 and so on, below the number of steps. Any other step fails the launch.
  std::vector<Tile> take(const Operand& step) const;

 private:
  std::shared_ptr<const Stages> stages_;
};

}  // namespace treadle::tiles
