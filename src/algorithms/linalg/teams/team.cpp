#include "algorithms/linalg/teams/team.hpp"

#include <cmath>

#include "algorithms/linalg/panel.hpp"
#include "base/lists.hpp"
#include "lang/math/support.hpp"

namespace treadle::linalg {

Block Block::of(const MatrixArgument& matrices, const Position& matrix) {
  const auto at = [&matrices, start = matrices.start(matrix)](const Word& row, const Word& column) {
    return start + matrices.step(cast<UIndex>(row), cast<UIndex>(column));
  };
  return {matrices.items().type(),
          matrices.parts(),
          cast<std::uint32_t>(matrices.rows()),
          cast<std::uint32_t>(matrices.columns()),
          [&matrices, at](const Word& row, const Word& column) { return matrices.load(at(row, column)); },
          [&matrices, at](const Word& row, const Word& column, const Item& item) {
            matrices.store(at(row, column), item);
          }};
}

Item Block::item(const Operand& number) const {
  Item made = zero_item(type, parts);
  made[0] = cast(number, type);
  return made;
}

Block Block::slice(const Word& first, const Word& height) const {
  return {
      type,
      parts,
      height,
      columns,
      [=, load = load](const Word& row, const Word& column) { return load(first + row, column); },
      [=, store = store](const Word& row, const Word& column, const Item& item) { store(first + row, column, item); }};
}

Block Block::transposed() const {
  return {type,
          parts,
          columns,
          rows,
          [load = load](const Word& i, const Word& j) { return load(j, i); },
          [store = store](const Word& i, const Word& j, const Item& item) { store(j, i, item); }};
}

Block Block::adjoint() const {
  return {type,
          parts,
          columns,
          rows,
          [load = load](const Word& i, const Word& j) { return conjugate_item(load(j, i)); },
          [store = store](const Word& i, const Word& j, const Item& item) { store(j, i, conjugate_item(item)); }};
}

Team::Team(unsigned size, const WorkgroupShape& workgroup, bool shares_buffers, Unroll unroll)
    : size_(size), workgroup_(workgroup), shares_buffers_(shares_buffers), unroll_(unroll) {}

Team Team::split(unsigned size) const {
  Team part = *this;
  part.size_ = std::min(size, size_);
  return part;
}

Word Team::member() const { return size_ == 1 ? Word(0) : local_index() % size_; }

void Team::for_all(const Word& begin, const Word& end, const Visit& visit) const {
  for_({begin, end, 1, unroll_}, [&](const Value<>& index) { visit(index); });
}

void Team::for_share(const Word& begin, const Word& end, const Word& own, unsigned sharers, const Visit& visit) const {
  const Word first = sharers == 1 ? begin : begin + ((own - begin) & (sharers - 1));
  for_({first, is_active_ ? select(*is_active_, end, 0) : end, sharers, unroll_},
       [&](const Value<>& index) { visit(index); });
}

void Team::for_each(const Word& begin, const Word& end, const Visit& visit) const {
  for_share(begin, end, member(), size_, visit);
}

void Team::for_items(const Word& rows, const Word& columns, const VisitItem& visit) const {
  if (size_ != 1) return for_each(0, rows * columns, [&](const Word& k) { visit(k / columns, k % columns); });
  for_all(0, rows, [&](const Word& row) { for_all(0, columns, [&](const Word& column) { visit(row, column); }); });
}

void Team::for_lanes(const Word& begin, const Word& end, const Visit& visit) const {
  split(most_lanes).for_each(begin, end, visit);
}

void Team::for_layers(const Word& begin, const Word& end, const Visit& visit) const {
  for_share(begin, end, member() / most_lanes, std::max(size_ / most_lanes, 1U), visit);
}

void Team::for_parts(unsigned size, const Word& begin, const Word& end,
                     const std::function<void(const Team&, const Word&)>& visit) const {
  Team part = split(size);
  if (part.size_ == 1) return for_each(begin, end, [&](const Word& index) { visit(part, index); });
  for_({begin, end, size_ / part.size_}, [&](const Value<>& first) {
    const Word index = first + member() / part.size_;
    part.is_active_ = index < end;
    visit(part, minimum(index, end - 1));
  });
}

void Team::update_share(const Word& begin, const Word& end, const Word& own, unsigned sharers,
                        const Update& update) const {
  constexpr unsigned together = 4;
  Var<std::uint32_t> rest(begin);
  if (unroll_ != Unroll::Always) {
    const Word stop = is_active_ ? select(*is_active_, end, 0) : end;
    rest = begin + ((own - begin) & (sharers - 1));
    while_([&] { return rest + (together - 1) * sharers < stop; },
           [&] {
             const auto items = make_list(together, [&](unsigned k) { return update.compute(rest + k * sharers); });
             for (unsigned k = 0; k < together; ++k) update.store(rest + k * sharers, items[k]);
             rest += together * sharers;
           });
  }
  for_share(unroll_ == Unroll::Always ? begin : rest.get(), end, own, sharers,
            [&](const Word& index) { update.store(index, update.compute(index)); });
}

void Team::update_each(const Word& begin, const Word& end, const Update& update) const {
  update_share(begin, end, member(), size_, update);
}

void Team::update_layers(const Word& begin, const Word& end, const Update& update) const {
  update_share(begin, end, member() / most_lanes, std::max(size_ / most_lanes, 1U), update);
}

void Team::once(const Body& body) const { if_(is_active_ ? *is_active_ && member() == 0 : member() == 0, body); }

void Team::at(const Word& index, const Word& begin, const Word& end, const Visit& visit) const {
  if (unroll_ != Unroll::Always) return visit(index);
  for_all(begin, end, [&](const Word& candidate) { if_(candidate == index, [&] { visit(candidate); }); });
}

void Team::sync() const {
  if (size_ != 1) shares_buffers_ ? barrier() : shared_barrier();
}

Tuple Team::reduce(Tuple values, const Combine& combine) const {
  constexpr unsigned most_partners = 8;
  unsigned joined = 1;
  for (; joined < std::min(size_, workgroup_.subgroup); joined *= 2)
    values = combine(values, subgroup_shuffle(values, subgroup_lane() ^ joined));
  while (joined < size_) {
    const unsigned partners = std::min(size_ / joined, most_partners);
    const SharedTuples partials(types_of(values), workgroup_.threads / joined);
    const Word own = local_index() / joined;
    if_(local_index() % joined == 0, [&] { partials.store(own, values); });
    shared_barrier();
    values = partials[own - own % partners];
    for (unsigned k = 1; k < partners; ++k) values = combine(values, partials[own - own % partners + k]);
    shared_barrier();
    joined *= partners;
  }
  return values;
}

Value<bool> Team::any_nearby(const Value<bool>& holds) const {
  if (size_ == 1) return holds;
  const Shared<std::uint32_t> found(1);
  if_(local_index() == 0, [&] { found.store(0, 0); });
  sync();
  if_(holds, [&] { found.atomic_store(0, 1); });
  return found.load_uniform(0) != 0;
}

Tuple maximum_of_each(const Tuple& a, const Tuple& b) {
  return make_list(a.size(), [&](unsigned k) { return maximum(a[k], b[k]); });
}

Scaling::Scaling(const Value<>& size, int target) {
  const lang::FloatFormat format(size.type());
  const Value<std::int32_t> field =
      minimum(maximum(format.exponent_field(format.magnitude_bits(size)) - target, 1), 2 * format.bias - 1);
  factor = format.power_of_two(2 * format.bias - field);
  inverse = format.power_of_two(field);
}

Value<> column_norm(const Team& team, const Block& a, const Word& column, const Word& first) {
  Var<> largest(cast(0, a.type));
  team.for_each(first, a.rows, [&](const Word& row) { largest = maximum(largest, larger_part(a.load(row, column))); });
  const Scaling scaling(team.reduce({largest.get()}, maximum_of_each)[0]);
  Var<> sum(cast(0, a.type));
  team.for_each(first, a.rows,
                [&](const Word& row) { sum += squared_size(item_times(a.load(row, column), scaling.factor)); });
  return sqrt(team.reduce({sum.get()}, item_sum)[0]) * scaling.inverse;
}

void measure_columns(const Team& team, unsigned part_size, const Block& a, const Word& first, const Block& norms) {
  team.for_parts(part_size, first, a.columns, [&](const Team& part, const Word& column) {
    const Value<> norm = column_norm(part, a, column, first);
    part.once([&] { norms.store(0, column, {norm}); });
  });
}

void bring_greatest_forward(const Team& team, const Block& keys, const std::vector<Block>& blocks, const Word& place) {
  TupleVar best({cast(-INFINITY, keys.type), place});
  team.for_each(place, keys.columns, [&](const Word& column) {
    const Value<> key = keys.load(0, column)[0];
    best.set(better_pivot(best.get(), {key, column}));
  });
  const Word chosen = team.reduce(best.get(), better_pivot)[1];
  team.sync();
  team.at(chosen, place + 1, keys.columns, [&](const Word& other) {
    for (const Block& block : joined(blocks, {keys})) {
      team.for_each(0, block.rows, [&](const Word& row) {
        const Item moved = block.load(row, other);
        block.store(row, other, block.load(row, place));
        block.store(row, place, moved);
      });
    }
  });
  team.sync();
}

}  // namespace treadle::linalg
