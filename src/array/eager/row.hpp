// What the body of an eager operation sees: one row of each operand.
//
// On the host one thread has the whole row. On a device its columns are dealt out among some threads, its lanes.
#pragma once

#include <functional>

#include "treadle/array/item_type.hpp"
#include "treadle/primitives/monoid.hpp"

namespace treadle::lazy::eager {

class Row {
 public:
  struct Operand {
    InOut<> memory;
    ItemType type;
    Value<std::uint64_t> first;
    Value<std::uint64_t> step;  ///< A negative one wraps around.
  };

  /// Consecutive threads of a workgroup, all of which reach each fold() together.
  struct Lanes {
    static constexpr std::size_t most_folded_values = 4;

    Value<UIndex> count;  ///< A power of two.
    Value<UIndex> own;
    Value<bool> has_row;           ///< If not, it has no columns and stores no result.
    InOut<std::uint64_t> scratch;  ///< `most_folded_values` for each thread.
    std::uint32_t threads;
  };

  Row(const Value<UIndex>& columns, std::vector<Operand> operands)
      : columns_(columns), operands_(std::move(operands)) {}
  Row(const Value<UIndex>& columns, std::vector<Operand> operands, const Lanes& lanes)
      : columns_(columns), operands_(std::move(operands)), lanes_(lanes) {}

  ItemType type_of(std::size_t operand) const { return operands_[operand].type; }

  Tuple load(std::size_t operand, const Value<>& column) const;
  /// The items of the first `operands` operands, one after another.
  Tuple load_all(std::size_t operands, const Value<>& column) const;
  void store(std::size_t operand, const Value<>& column, const Tuple& item) const;

  /// On the host they come in order.
  void for_each_column(const std::function<void(const Value<>&)>& body) const;
  /// On a device, `op` must commute.
  Tuple fold(const TypedMonoid& op, const std::function<Tuple(const Value<>&)>& item) const;
  /// Stores what fold() gave, or a part of it, as the operand's one item in this row.
  void store_folded(std::size_t operand, const Tuple& item) const;

 private:
  Value<UIndex> columns_;
  std::vector<Operand> operands_;
  std::optional<Lanes> lanes_;
};

using RowBody = std::function<void(const Row&)>;

/// A value in the low bits of a u64, and back.
Value<> as_word(const Value<>& value);
Value<> from_word(const Value<>& word, DType type);

}  // namespace treadle::lazy::eager
