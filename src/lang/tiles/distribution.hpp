#pragma once

#include "treadle/lang/tiles.hpp"

namespace treadle::tiles {

using Word = Value<std::uint32_t>;

std::string text_of(Sides sides);

/// How a tile's items are shared among the workgroup's threads. It depends only on the tile's sides, so tiles of one
/// shape never need converting, and how the rows are shared does not depend on the number of columns, so the result of
/// reducing each row broadcasts back with no exchange.
///
/// Each bit of a row's or a column's number comes from a bit of the thread's number, or else from the item's place in
/// the thread. Threads that differ only in bits that neither axis takes hold copies.
///
/// From 16 rows, this is the tensor cores' layout: each team of 32 threads holds whole 16 x 16 blocks as a Matrix
/// would. Consecutive teams take consecutive bands of 16 rows, as Hopper's products by four teams need, and any that
/// are left over divide the columns. With fewer, each thread holds all rows of some columns.
class Distribution {
 public:
  /// One axis of the tile.
  struct Axis {
    /// For each bit of a coordinate, from the lowest: the thread's bit that gives it, or `in_thread`.
    std::vector<int> bits;
    static constexpr int in_thread = -1;

    /// How many coordinates a thread has.
    unsigned own() const;
    /// The thread's k-th, in ascending order.
    Word coordinate(unsigned k) const;
    Word coordinate(unsigned k, const Word& thread) const;
    /// The bits of a thread's number that the axis takes.
    std::uint32_t thread_mask() const;

    bool operator==(const Axis&) const = default;
  };

  /// Throws KernelError if there can be no such tile in the workgroup being traced.
  Distribution(Sides sides, const Where& where);

  /// A thread's items are in row-major order.
  unsigned size() const { return rows.own() * columns.own(); }
  /// Whether no two teams hold different parts of a row.
  bool has_whole_rows() const { return columns.thread_mask() < 32; }
  /// Where item k of a team's 16 x 16 block is among a thread's items.
  unsigned place_in_block(unsigned block_row, unsigned block_column, unsigned k) const {
    return (2 * block_row + k / 2 % 2) * columns.own() + 4 * block_column + k / 4 * 2 + k % 2;
  }
  Tuple each_item(const std::function<Value<>(const Word& row, const Word& column)>& function) const;
  /// Visits each item of the tile in just one of the threads that hold it.
  void for_each_once(const Tuple& items,
                     const std::function<void(const Word& row, const Word& column, const Value<>& item)>& visit) const;

  std::uint32_t threads;
  Axis rows;
  Axis columns;
};

}  // namespace treadle::tiles
