#include "algorithms/linalg/teams/householder.hpp"

#include <cmath>

#include "algorithms/linalg/teams/packing.hpp"
#include "algorithms/linalg/teams/team_kernel.hpp"
#include "base/lists.hpp"
#include "lang/math/support.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::linalg {
namespace {

/// So many reflectors are applied to a column while it is in the cache.
constexpr std::uint64_t reflectors_a_launch = 32;

/// Sums of products with reflectors would overflow near the top of the range, so there a matrix is scaled down.
Scaling headroom_for(const Value<>& largest) {
  const int highest = lang::FloatFormat(largest.type()).bias - 16;
  return Scaling(maximum(largest, std::ldexp(1.0, highest)), highest);
}

void decompose_small_qr(Stream& stream, const Matrices& a, const QrParts& parts) {
  TeamKernel kernel(stream, {a.items.type(), a.count(), a.rows, a.columns});
  const unsigned part_size = kernel.part_size(a.columns);
  const TeamKernel::Slot matrix = kernel.reserve(a.rows, a.columns, a.parts(), part_size);
  const TeamKernel::Slot scales = kernel.reserve(1, std::min(a.rows, a.columns), a.parts());
  const TeamKernel::Slot basis = kernel.reserve(a.rows, parts.q ? parts.q->columns : 0, a.parts(), part_size);
  const TeamKernel::Slot lengths = kernel.reserve(1, parts.order ? a.columns : 0, 1);
  const TeamKernel::Slot places = kernel.reserve(1, parts.order ? a.columns : 0, 1);
  const TeamKernel::Side r_rows = kernel.side(parts.r.rows);
  const MatrixArgument input(a);
  const MatrixArgument r(parts.r);
  const std::optional<MatrixArgument> q = argument_of(parts.q);
  const std::optional<MatrixArgument> order = argument_of(parts.order);
  kernel.launch(KernelCall("qr_small").with(input, q, r, order, part_size), [&](const TeamKernel::Scope& scope) {
    const Team& team = scope.team;
    const Reflectors reflectors = {scope[matrix], scope[scales]};
    const Block& work = reflectors.a;
    const Scaling scaling = load_scaled(team, Block::of(input, scope.index), Part::All, work, headroom_for).scaling;
    const Block norms = scope[lengths];
    const Block numbers = scope[places];
    const Team::Visit choose = [&](const Word& k) {
      measure_columns(team, part_size, work, k, norms);
      team.sync();
      bring_greatest_forward(team, norms, {work, numbers}, k);
    };
    if (order) team.for_each(0, work.columns, [&](const Word& k) { numbers.store(0, k, numbers.item(k)); });
    reflectors.factor(team, part_size, order ? choose : nullptr);
    if (q) reflectors.expand(team, part_size, scope[basis]);
    scope.publish([&] {
      const Block upper = Block::of(r, scope.index);
      team.for_items(scope[r_rows], work.columns, [&](const Word& row, const Word& column) {
        upper.store(row, column, item_times(item_in(work, Part::Upper, row, column), scaling.inverse));
      });
      if (q) copy_block(team, scope[basis], Block::of(*q, scope.index));
      if (order) copy_block(team, numbers, Block::of(*order, scope.index));
    });
  });
}

}  // namespace

// Each member touches only its own rows, here and in apply(), so neither needs a barrier.
void Reflectors::form(const Team& team, const Word& k) const {
  // The first item reaches all members as a sum, to which the others add -0.
  TupleVar found(joined({cast(0, a.type)}, negated(a.item(0))));
  team.for_each(k, a.rows, [&](const Word& row) {
    const Item item = a.load(row, k);
    const Tuple before = found.get();
    found.set(select(row == k, joined({before[0]}, item),
                     joined({maximum(before[0], larger_part(item))}, sublist(before, 1))));
  });
  const Tuple all = team.reduce(found.get(), [](const Tuple& x, const Tuple& y) {
    return joined({maximum(x[0], y[0])}, item_sum(sublist(x, 1), sublist(y, 1)));
  });
  const Item first = sublist(all, 1);
  const Scaling scaling(maximum(all[0], larger_part(first)));
  Var<> sum(cast(0, a.type));
  team.for_each(k, a.rows, [&](const Word& row) { sum += squared_size(item_times(a.load(row, k), scaling.factor)); });
  const Item lead = item_times(first, scaling.factor);
  const Value<> diagonal = -copysign(sqrt(team.reduce({sum.get()}, item_sum)[0]), lead[0]);
  const Value<bool> is_done = first.size() == 1 ? all[0] == 0 : all[0] == 0 && first[1] == 0;
  const Item excess = select(is_done, a.item(1), item_sum(lead, a.item(-diagonal)));
  const Item factor = quotient(a.item(1), excess);
  team.for_each(k, a.rows, [&](const Word& row) {
    const Item item = a.load(row, k);
    const Item below = times(item_times(item, scaling.factor), factor);
    a.store(row, k, select(is_done, item, select(row == k, a.item(diagonal * scaling.inverse), below)));
  });
  team.once([&] { scales.store(0, k, select(is_done, a.item(0), quotient(excess, {-diagonal}))); });
}

void Reflectors::apply(const Team& team, const Word& k, bool is_adjoint, const Block& target,
                       const Word& column) const {
  const auto direction = [&](const Word& row) { return select(row == k, a.item(1), a.load(row, k)); };
  TupleVar sum(a.item(0));
  team.for_each(k, a.rows, [&](const Word& row) {
    sum.set(plus_product(sum.get(), conjugate_item(direction(row)), target.load(row, column)));
  });
  const Item scale = is_adjoint ? conjugate_item(scales.load(0, k)) : scales.load(0, k);
  const Item factor = negated(times(scale, team.reduce(sum.get(), item_sum)));
  team.update_each(k, a.rows,
                   {[&](const Word& row) { return plus_product(target.load(row, column), direction(row), factor); },
                    [&](const Word& row, const Item& item) { target.store(row, column, item); }});
}

void Reflectors::factor(const Team& team, unsigned part_size, const Team::Visit& choose) const {
  team.for_all(0, scales.columns, [&](const Word& k) {
    if (choose) choose(k);
    form(team, k);
    team.sync();
    team.for_parts(part_size, k + 1, a.columns,
                   [&](const Team& part, const Word& column) { apply(part, k, true, a, column); });
    team.sync();
  });
}

void Reflectors::expand(const Team& team, unsigned part_size, const Block& q) const {
  team.for_items(q.rows, q.columns,
                 [&](const Word& row, const Word& column) { q.store(row, column, q.item(row == column)); });
  team.sync();
  team.for_all(0, scales.columns, [&](const Word& turn) {
    const Word k = scales.columns - 1 - turn;
    team.for_parts(part_size, k, q.columns,
                   [&](const Team& part, const Word& column) { apply(part, k, false, q, column); });
    team.sync();
  });
}

PackedReflectors::PackedReflectors(Stream& stream, const Matrices& a, const std::optional<Matrices>& order)
    : stream_(stream),
      a_(a),
      scales_(packed_like(stream, a, 1, std::min(a.rows, a.columns))),
      norms_(packed_row(stream, a, a.columns, a.items.type())) {
  if (order) {
    fill_column_numbers(stream, *order);
    for (std::uint64_t k = 0; k <= scales_.columns; ++k) {
      reflect_columns({k == 0 ? 0 : k - 1, k}, {k, a.columns}, Then::Measure);
      if (k != scales_.columns) pivot_and_form(k, *order);
    }
    return;
  }
  // The columns past a panel take all its reflectors at once.
  std::uint64_t applied = 0;
  for (std::uint64_t first = 0; first < scales_.columns; first += reflectors_a_launch) {
    const std::uint64_t end = std::min(first + reflectors_a_launch, scales_.columns);
    reflect_columns({applied, first}, {first, a.columns}, Then::FormFirst);
    for (std::uint64_t k = first + 1; k < end; ++k) reflect_columns({k - 1, k}, {k, end}, Then::FormFirst);
    applied = first;
  }
  reflect_columns({applied, scales_.columns}, {scales_.columns, a.columns}, Then::Nothing);
}

void PackedReflectors::reflect_columns(Span reflectors, Span columns, Then then) const {
  if (columns.begin == columns.end) return;
  const MatrixArgument a(a_);
  const MatrixArgument scales(scales_);
  const MatrixArgument norms(norms_);
  const std::vector<Param> bounds =
      map_list(std::array{reflectors.begin, reflectors.end, columns.begin, columns.end - columns.begin},
               [](std::uint64_t bound) { return Param(static_cast<std::uint32_t>(bound)); });
  WorkgroupTeam(stream_, a_.rows)
      .launch(stream_, KernelCall("reflect_columns").with(a, scales, norms, bounds, then),
              a_.count() * (columns.end - columns.begin), [&](const Team& team) {
                const Position matrix = workgroup_index<UIndex>() / bounds[3].get();
                const Word first = bounds[2].get();
                const Word column = first + cast<std::uint32_t>(workgroup_index<UIndex>() % bounds[3].get());
                const Reflectors own = {Block::of(a, matrix), Block::of(scales, matrix)};
                team.for_all(bounds[0].get(), bounds[1].get(),
                             [&](const Word& k) { own.apply(team, k, true, own.a, column); });
                if (then == Then::FormFirst) if_(column == first, [&] { own.form(team, column); });
                if (then != Then::Measure) return;
                const Value<> norm = column_norm(team, own.a, column, first);
                team.once([&] { Block::of(norms, matrix).store(0, column, {norm}); });
              });
}

void PackedReflectors::pivot_and_form(std::uint64_t k, const Matrices& order) const {
  const MatrixArgument a(a_);
  const MatrixArgument scales(scales_);
  const MatrixArgument norms(norms_);
  const MatrixArgument numbers(order);
  const Param place(static_cast<std::uint32_t>(k));
  WorkgroupTeam(stream_, std::max(a_.rows, a_.columns))
      .launch(stream_, KernelCall("pivot_column").with(a, scales, norms, numbers, place), a_.count(),
              [&](const Team& team) {
                const Position matrix = workgroup_index<UIndex>();
                const Reflectors own = {Block::of(a, matrix), Block::of(scales, matrix)};
                bring_greatest_forward(team, Block::of(norms, matrix), {own.a, Block::of(numbers, matrix)},
                                       place.get());
                own.form(team, place.get());
              });
}

void PackedReflectors::apply(const Matrices& target, bool is_identity) const {
  const MatrixArgument a(a_);
  const MatrixArgument scales(scales_);
  for (std::uint64_t end = scales_.columns; end != 0; end -= std::min(end, reflectors_a_launch)) {
    const std::uint64_t count = std::min(end, reflectors_a_launch);
    const std::uint64_t skipped = is_identity ? end - count : 0;
    const MatrixArgument columns(target.block(0, skipped, target.rows, target.columns - skipped));
    const Param last(static_cast<std::uint32_t>(end - 1));
    const Param turns(static_cast<std::uint32_t>(count));
    WorkgroupTeam(stream_, a_.rows)
        .launch(stream_, KernelCall("apply_reflectors").with(a, scales, columns, last, turns),
                a_.count() * (target.columns - skipped), [&](const Team& team) {
                  const Position matrix = workgroup_index<UIndex>() / columns.columns();
                  const Word column = cast<std::uint32_t>(workgroup_index<UIndex>() % columns.columns());
                  const Reflectors own = {Block::of(a, matrix), Block::of(scales, matrix)};
                  team.for_all(0, turns.get(), [&](const Word& turn) {
                    own.apply(team, last.get() - turn, false, Block::of(columns, matrix), column);
                  });
                });
  }
}

void fill_column_numbers(Stream& stream, const Matrices& order) {
  KernelCall call("column_numbers");
  fill_matrices(stream, call, order,
                [](const Position& /*matrix*/, const Word& /*row*/, const Word& column) { return Item{column}; });
}

bool is_small_for_qr(const Matrices& a) { return std::min(a.rows, a.columns) <= 64 && a.rows * a.columns <= 1 << 13; }

void decompose_qr(Stream& stream, const Matrices& a, const QrParts& parts) {
  const bool has_large_q = parts.q && parts.q->rows * parts.q->columns > 1 << 14;
  if (is_small_for_qr(a) && !has_large_q) return decompose_small_qr(stream, a, parts);
  const Matrices work = packed_like(stream, a, a.rows, a.columns);
  copy_matrices(stream, a, work);
  const PackedReflectors reflectors(stream, work, parts.order);
  copy_matrices(stream, work, parts.r, Part::Upper);
  if (!parts.q) return;
  const Matrices q = packed_like(stream, a, a.rows, parts.q->columns);
  fill_identities(stream, q);
  reflectors.apply(q, true);
  copy_matrices(stream, q, *parts.q);
}

}  // namespace treadle::linalg
