// Cooperative matrices: tensor cores on CUDA, and the same results through Shared memory elsewhere.
#pragma once

#include <functional>

#include "treadle/lang/memory.hpp"

namespace treadle {

/// The rows, and the columns, of every Matrix.
inline constexpr unsigned matrix_side = 16;
/// The consecutive threads that hold a matrix together, on every device. A workgroup is a whole number of such teams.
inline constexpr unsigned team_size = 32;

/// The team's number in its workgroup.
Value<std::uint32_t> team_index(const Where& where = Where::current());

/// Whether a row's items are consecutive in memory, or a column's.
enum class Layout : std::uint8_t { RowMajor, ColumnMajor };

/// Where a matrix lies in memory: the index of its first item, and the distance from one row to the next, or from one
/// column to the next. All threads of a team give the same.
struct MatrixPlace {
  Operand first;
  Operand stride;
  Layout layout = Layout::RowMajor;
};

/// Any other arrangement: gives the index of 8 consecutive items of a row, or of a column, from its number and their
/// `offset` in it, which is 0 or 8.
using MatrixRuns = std::function<Value<>(const Value<std::uint32_t>& line, const Value<std::uint32_t>& offset)>;

/// 16 x 16 floats in a team's registers, 8 a thread. Like a Value it never changes.
class Matrix {
 public:
  /// Here and in load(), KernelError is thrown unless the type is a float and the workgroup is whole teams.
  static Matrix fill(DType type, const Operand& value);

  /// The fastest load is of 16-bit floats from an unchecked() view of Shared memory. There each run of 8 must
  /// start at a multiple of 8, and the whole workgroup must reach the call.
  static Matrix load(const In<>& from, const MatrixPlace& place);
  static Matrix load(const In<>& from, Layout layout, const MatrixRuns& runs, const Where& where = Where::current());
  /// In an unchecked() view, a row-major `first` and `stride` must be even.
  void store(const Out<>& to, const MatrixPlace& place) const;

  DType type() const { return items_[0].type(); }

  /// Applies a function to each item.
  Matrix map(const std::function<Value<>(const Value<>&)>& function) const;
  /// Converts each item as treadle::cast() does.
  Matrix cast(DType type) const;

  /// Calls `visit` with the row, the column and the value of each of the thread's own items.
  using Visitor =
      std::function<void(const Value<std::uint32_t>& row, const Value<std::uint32_t>& column, const Value<>& item)>;
  void for_each(const Visitor& visit) const;

 private:
  friend class MatrixVar;
  friend Matrix multiply_add(const Matrix& a, const Matrix& b, const Matrix& c, const Where& where);
  Matrix(Tuple items, Tuple transposed) : items_(std::move(items)), transposed_(std::move(transposed)) {}

  Tuple items_;
  Tuple transposed_;  ///< The thread's items of the transpose, as a right factor needs. A product has none.
};

/// a * b + c, for factors of f16 or of bf16 and a sum of f32. Products are exact; the order and the rounding of their
/// sum are the device's. `b` comes from load() or fill(), and not from a product or a MatrixVar. The whole workgroup
/// must reach the call.
Matrix multiply_add(const Matrix& a, const Matrix& b, const Matrix& c, const Where& where = Where::current());

/// A Matrix that can change, and so go round a loop.
class MatrixVar {
 public:
  explicit MatrixVar(const Matrix& initial) : items_(initial.items_) {}

  /// The result cannot be the right factor of multiply_add().
  Matrix get() const { return {items_.get(), {}}; }
  /// The type stays that of the first.
  void set(const Matrix& matrix, const Where& where = Where::current()) { items_.set(matrix.items_, where); }

 private:
  TupleVar items_;
};

}  // namespace treadle
