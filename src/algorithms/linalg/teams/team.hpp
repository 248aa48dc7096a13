// A team is the threads that work on one matrix: a single thread, some lanes of a subgroup, or a whole workgroup. An
// algorithm that is written against it serves all three.
#pragma once

#include "algorithms/linalg/arguments.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {

/// One matrix as traced code sees it, wherever it is stored.
struct Block {
  DType type;
  unsigned parts;
  Word rows;
  Word columns;
  std::function<Item(const Word& row, const Word& column)> load;
  std::function<void(const Word& row, const Word& column, const Item& item)> store;

  static Block of(const MatrixArgument& matrices, const Position& matrix);
  /// A real number as one of its items.
  Item item(const Operand& number) const;
  /// `height` rows from the row `first`.
  Block slice(const Word& first, const Word& height) const;
  Block transposed() const;
  Block adjoint() const;
};

/// A power of two of consecutive threads. The teams of a workgroup share its barriers, so unless they are single
/// threads they all reach each sync() and reduce() together.
class Team {
 public:
  using Visit = std::function<void(const Word&)>;
  using VisitItem = std::function<void(const Word& row, const Word& column)>;
  struct Update {
    std::function<Item(const Word&)> compute;
    std::function<void(const Word&, const Item&)> store;
  };

  /// The most threads that lie along a column.
  static constexpr unsigned most_lanes = 32;

  /// `shares_buffers` says whether sync() must order accesses to buffers too.
  Team(unsigned size, const WorkgroupShape& workgroup, bool shares_buffers, Unroll unroll = Unroll::IfSmall);

  unsigned size() const { return size_; }
  /// The same threads as teams of at most `size`.
  Team split(unsigned size) const;

  /// Each member visits each index.
  void for_all(const Word& begin, const Word& end, const Visit& visit) const;
  /// One member visits each index. It is the same member whatever the bounds, so it sees its own earlier stores.
  void for_each(const Word& begin, const Word& end, const Visit& visit) const;
  /// One member visits each item, with neighbours along the rows.
  void for_items(const Word& rows, const Word& columns, const VisitItem& visit) const;
  /// The team as a rectangle of lanes by layers. Nested, these two have one member visit each pair of indices.
  void for_lanes(const Word& begin, const Word& end, const Visit& visit) const;
  void for_layers(const Word& begin, const Word& end, const Visit& visit) const;
  /// for_each() and for_layers(), for visits that each change an item. Several are computed before the first is stored,
  /// since a compiler cannot tell that their loads need not wait for that.
  void update_each(const Word& begin, const Word& end, const Update& update) const;
  void update_layers(const Word& begin, const Word& end, const Update& update) const;
  /// One part of a split() visits each index. Parts that are left over make the last visit again, and must do their
  /// stores in for_each() and once(), which they skip.
  void for_parts(unsigned size, const Word& begin, const Word& end,
                 const std::function<void(const Team& part, const Word& index)>& visit) const;
  /// The first member runs it.
  void once(const Body& body) const;
  /// Visits an index that lies between the bounds. Where loops are unrolled it does so by cases, so that arrays can
  /// stay in registers.
  void at(const Word& index, const Word& begin, const Word& end, const Visit& visit) const;

  void sync() const;
  /// Gives every member the combination of all their values. The operation commutes.
  Tuple reduce(Tuple values, const Combine& combine) const;
  /// Whether it holds in any thread that this one shares barriers with. It is also a sync().
  Value<bool> any_nearby(const Value<bool>& holds) const;

 private:
  Word member() const;
  void for_share(const Word& begin, const Word& end, const Word& own, unsigned sharers, const Visit& visit) const;
  void update_share(const Word& begin, const Word& end, const Word& own, unsigned sharers, const Update& update) const;

  unsigned size_;
  WorkgroupShape workgroup_;
  bool shares_buffers_;
  Unroll unroll_;
  std::optional<Value<bool>> is_active_;
};

Tuple maximum_of_each(const Tuple& a, const Tuple& b);

/// The power of two that takes a size to about 2^target, and its reciprocal. Both are normal numbers.
struct Scaling {
  explicit Scaling(const Value<>& size, int target = 0);

  Value<> factor;
  Value<> inverse;
};

/// The 2-norm of a column from the row `first` down. It neither overflows nor underflows on the way.
Value<> column_norm(const Team& team, const Block& a, const Word& column, const Word& first);
/// Stores those of the columns from `first` on in the single row of `norms`, with a part of the team for each.
void measure_columns(const Team& team, unsigned part_size, const Block& a, const Word& first, const Block& norms);

/// Exchanges column `place` of each block with the one, from there on, whose item in the single row of `keys` is the
/// greatest, or the first of those. The keys are exchanged too.
void bring_greatest_forward(const Team& team, const Block& keys, const std::vector<Block>& blocks, const Word& place);

}  // namespace treadle::linalg
