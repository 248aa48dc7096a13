// A reduction combines within each thread, then within each team by shuffles, and last through Shared memory.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/matrix_forms.hpp"
#include "ir/rules.hpp"
#include "lang/tiles/staged.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/matrix.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::tiles {
namespace {

class Reduction {
 public:
  Reduction(const Tile& tile, unsigned axis, const Reducer& op, const Where& where)
      : op_(op),
        where_(where),
        distribution_(tile.sides(), where),
        along_(axis == 0 ? distribution_.rows : distribution_.columns),
        kept_(axis == 0 ? distribution_.columns : distribution_.rows),
        lines_(axis == 0 ? tile.sides().columns : tile.sides().rows),
        sides_(axis == 0 ? Sides{1, lines_} : Sides{lines_, 1}),
        keeps_rows_(axis == 1) {
    partials_ = make_list(kept_.own(), [&](unsigned line) {
      return as_tree(make_list(along_.own(), [&](unsigned k) {
        return tile.items()[axis == 0 ? k * kept_.own() + line : line * along_.own() + k];
      }));
    });
  }

  Tile run() const {
    const std::uint32_t lanes = along_.thread_mask() % team_size;
    if (lanes == 0) return {sides_, across_threads(partials_, along_.thread_mask()), where_};
    // The size is a constant once the kernel is compiled for a device, so only one branch remains.
    TupleVar result(Tuple(Distribution(sides_, where_).size(), partials_[0]));
    if_({subgroup_size() >= team_size, where_}, [&] {
      result.set(across_threads(across_lanes(lanes), along_.thread_mask() - lanes));
    }).else_([&] { result.set(across_threads(partials_, along_.thread_mask())); });
    return {sides_, result.get(), where_};
  }

 private:
  Value<> as_tree(const Tuple& items) const {
    if (items.size() == 1) return items[0];
    const Value<> first = as_tree(sublist(items, 0, items.size() / 2));
    return Operand(op_(first, as_tree(sublist(items, items.size() / 2))), where_).as(first.type());
  }

  Tuple across_lanes(std::uint32_t lanes) const {
    return map_list(partials_, [&](Value<> partial) {
      for (std::uint32_t bit = 1; bit < team_size; bit *= 2) {
        if ((lanes & bit) != 0) partial = as_tree({partial, subgroup_shuffle_xor(partial, {bit, where_})});
      }
      return partial;
    });
  }

  /// The thread's number among those that differ in the bits of `mask`.
  static Word number_within(std::uint32_t mask) {
    Word number = 0;
    for (int place = 0; mask != 0; mask &= mask - 1)
      number = number | ((local_index() >> std::countr_zero(mask)) & 1) << place++;
    return number;
  }

  /// Combines the threads that differ in the bits of `mask`, and gives each thread its items of the result.
  Tuple across_threads(const Tuple& partials, std::uint32_t mask) const {
    if (mask == 0 && (keeps_rows_ || kept_ == Distribution(sides_, where_).columns)) return partials;
    const unsigned parts = 1U << std::popcount(mask);
    const InOut<> table = Shared<>(partials[0].type(), std::uint64_t{parts} * lines_, where_).unchecked();
    shared_barrier(where_);
    if_((local_index() & (distribution_.threads - 1) & ~(mask | kept_.thread_mask())) == 0, [&] {
      for (unsigned k = 0; k < kept_.own(); ++k)
        table.store(number_within(mask) * lines_ + kept_.coordinate(k), partials[k]);
    });
    shared_barrier(where_);
    if (parts > 1) {
      for_({local_index(), lines_, distribution_.threads}, [&](const Word& line) {
        table.store(line, as_tree(make_list(parts, [&](unsigned part) { return table[line + part * lines_]; })));
      });
      shared_barrier(where_);
    }
    return Distribution(sides_, where_).each_item([&](const Word& row, const Word& column) {
      return table[keeps_rows_ ? row : column];
    });
  }

  const Reducer& op_;
  Where where_;
  Distribution distribution_;
  Distribution::Axis along_;
  Distribution::Axis kept_;
  unsigned lines_;
  Sides sides_;
  bool keeps_rows_;
  Tuple partials_;
};

Tile reduce_by(ir::Op op, const Tile& tile, unsigned axis, const Where& where) {
  if (tile.type() == DType::Bool) op = op == ir::Op::Min ? ir::Op::And : ir::Op::Or;
  return reduce(tile, axis, [&](const Value<>& a, const Value<>& b) { return lang::binary(op, a, b, where); }, where);
}

}  // namespace

Value<> Tile::item(const Where& where) const {
  if (sides_ != Sides{1, 1})
    ir::reject(where, concat("item() takes a 1 x 1 tile, not ", text_of(sides_), "; reduce it first"));
  const Shared<> shared(type(), 1, where);
  if_(local_index() == 0, [&] { shared.store(0, items_[0]); });
  return shared.load_uniform({0, where});
}

Tile reduce(const Tile& tile, unsigned axis, const Reducer& op, const Where& where) {
  if (axis > 1) ir::reject(where, concat("a tile has the axes 0 and 1, and no axis ", axis));
  return Reduction(tile, axis, op, where).run();
}

Tile sum(const Tile& tile, unsigned axis, const Where& where) {
  return reduce_by(ir::Op::Add, tile.cast(ir::type_of_sums(tile.type())), axis, where);
}
Tile min(const Tile& tile, unsigned axis, const Where& where) { return reduce_by(ir::Op::Min, tile, axis, where); }
Tile max(const Tile& tile, unsigned axis, const Where& where) { return reduce_by(ir::Op::Max, tile, axis, where); }

}  // namespace treadle::tiles
