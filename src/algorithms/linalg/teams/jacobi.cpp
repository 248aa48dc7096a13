#include "algorithms/linalg/teams/jacobi.hpp"

#include "base/lists.hpp"

namespace treadle::linalg {
namespace {

double epsilon_of(DType type) { return type == DType::F32 ? 0x1p-24 : 0x1p-53; }

Value<> size_of_item(const Item& item) {
  if (item.size() == 1) return abs(item[0]);
  const Scaling scaling(larger_part(item));
  return sqrt(squared_size(item_times(item, scaling.factor))) * scaling.inverse;
}

/// The size of an item that is negligible between these two of the diagonal. They count as no less than a floor, so
/// that rounding errors are not chased into the subnormals.
Value<> negligible_beside(const Value<>& first, const Value<>& second) {
  const double least = first.type() == DType::F32 ? 0x1p-80 : 0x1p-800;
  return sqrt(maximum(abs(first), least)) * sqrt(maximum(abs(second), least)) * epsilon_of(first.type());
}

/// Multiplies two columns by [[c, s], [-conj(s), c]]. It holds 1 - c, since c rounds to 1 at small angles, and the
/// columns would grow with each of those.
struct Rotation {
  Value<> versine;
  Item sine;

  void apply(const Block& a, const Word& row, const Pair& columns) const {
    const Item x = a.load(row, columns.first);
    const Item y = a.load(row, columns.second);
    const auto shortfall = [&](const Item& item) {
      return map_list(item, [&](const Value<>& part) { return -versine * part; });
    };
    a.store(row, columns.first, item_sum(x, plus_product(shortfall(x), negated(conjugate_item(sine)), y)));
    a.store(row, columns.second, item_sum(y, plus_product(shortfall(y), sine, x)));
  }
};

/// The rotation by at most 45 degrees that makes [[first, between], [conj(between), second]] diagonal, and how much it
/// moves from the first to the second. `size` is that of `between`, and is not 0.
std::pair<Rotation, Value<>> diagonalizing(const Value<>& first, const Value<>& second, const Item& between,
                                           const Value<>& size) {
  const Value<> gap = abs(second - first) * 0.5;
  const Value<> ratio = minimum(gap, size) / maximum(gap, size);
  const Value<> root = sqrt(multiply_add(ratio, ratio, 1));
  const Value<> slope = select(gap >= size, ratio, 1) / (root + select(gap >= size, 1, ratio));
  const Value<> tangent = select(second < first, -slope, slope);
  const Value<> secant = sqrt(multiply_add(tangent, tangent, 1));
  const Value<> sine = tangent / secant;
  const Item phased =
      between.size() == 1 ? Item{select(between[0] < 0, -sine, sine)} : item_times(quotient(between, {size}), sine);
  return {{sine * tangent / (secant + 1), phased}, tangent * size};
}

void for_rounds(const Team& team, const Word& players, const Team::Visit& visit) {
  team.for_all(0, 2 * pairs_among(players) - 1, visit);
}

/// Gives whether a pair of this member's was far from orthogonal.
Value<bool> sweep_columns(const Team& team, unsigned part_size, const Block& stack, const Word& height) {
  Var<bool> is_far(false);
  // The rounding errors of a dot product.
  const Value<> epsilons = 2 * sqrt(cast(height, stack.type)) + 2;
  for_rounds(team, stack.columns, [&](const Word& round) {
    // With an odd number of columns, the first pair is the one that sits out.
    team.for_parts(part_size, stack.columns % 2, pairs_among(stack.columns), [&](const Team& part, const Word& k) {
      const Pair pair = pair_in_round(stack.columns, round, k);
      TupleVar sums(zero_item(stack.type, 2 + stack.parts));
      part.for_each(0, height, [&](const Word& row) {
        const Item x = stack.load(row, pair.first);
        const Item y = stack.load(row, pair.second);
        const Tuple before = sums.get();
        sums.set(joined({before[0] + squared_size(x), before[1] + squared_size(y)},
                        plus_product(sublist(before, 2), conjugate_item(x), y)));
      });
      const Tuple gram = part.reduce(sums.get(), item_sum);
      const Value<> size = size_of_item(sublist(gram, 2));
      const Value<> negligible = negligible_beside(gram[0], gram[1]);
      is_far = is_far || size > negligible * epsilons;
      if_(size > negligible, [&] {
        const Rotation rotation = diagonalizing(gram[0], gram[1], sublist(gram, 2), size).first;
        part.for_each(0, stack.rows, [&](const Word& row) { rotation.apply(stack, row, pair); });
      });
    });
    team.sync();
  });
  return is_far;
}

}  // namespace

Pair pair_in_round(const Word& players, const Word& round, const Word& pair) {
  const Word last = 2 * pairs_among(players) - 1;
  const auto wrapped = [&](const Word& seat) { return select(seat >= last, seat - last, seat); };
  return {wrapped(round + pair), select(pair == 0, last, wrapped(round + last - pair))};
}

Value<bool> HermitianJacobi::is_unfinished(const Team& team, const Value<>& epsilons) const {
  Var<bool> is_far(false);
  team.for_lanes(1, stack.columns, [&](const Word& row) {
    const Value<> own = stack.load(row, row)[0];
    team.for_layers(0, row, [&](const Word& column) {
      const Value<> size = maximum(larger_part(stack.load(row, column)), larger_part(stack.load(column, row)));
      is_far = is_far || size > negligible_beside(own, stack.load(column, column)[0]) * epsilons;
    });
  });
  return is_far;
}

// A pair's own four items are set from the formula, which makes two of them exactly 0. The changes to the diagonal are
// summed apart from it, so that it is rounded once in a sweep and not in every round.
void HermitianJacobi::sweep(const Team& team) const {
  const Word side = stack.columns;
  team.for_each(0, side, [&](const Word& k) {
    diagonal.store(0, k, {stack.load(k, k)[0]});
    diagonal.store(1, k, {cast(0, stack.type)});
  });
  team.sync();
  for_rounds(team, side, [&](const Word& round) {
    const auto for_pair = [&](const Word& k, const std::function<void(const Pair&)>& visit) {
      const Pair pair = pair_in_round(side, round, k);
      if_(pair.second < side, [&] { visit(pair); });
    };
    team.for_each(0, pairs_among(side), [&](const Word& k) {
      for_pair(k, [&](const Pair& pair) {
        const Value<> first = stack.load(pair.first, pair.first)[0];
        const Value<> second = stack.load(pair.second, pair.second)[0];
        const Item between = stack.load(pair.first, pair.second);
        const Value<> size = size_of_item(between);
        const Value<bool> rotates = size > negligible_beside(first, second);
        const auto [rotation, shift] = diagonalizing(first, second, between, select(rotates, size, 1));
        const Value<> moved = select(rotates, shift, 0);
        diagonal.store(1, pair.first, {diagonal.load(1, pair.first)[0] - moved});
        diagonal.store(1, pair.second, {diagonal.load(1, pair.second)[0] + moved});
        const Tuple kept =
            select(rotates, joined({rotation.versine}, rotation.sine), zero_item(stack.type, 1 + stack.parts));
        for (unsigned row = 0; row < kept.size(); ++row) rotations.store(row, k, {kept[row]});
      });
    });
    const auto rotate = [&](const Block& a) {
      team.sync();
      team.for_layers(0, pairs_among(side), [&](const Word& k) {
        for_pair(k, [&](const Pair& pair) {
          const Rotation rotation = {rotations.load(0, k)[0],
                                     make_list(a.parts, [&](unsigned part) { return rotations.load(1 + part, k)[0]; })};
          team.for_lanes(0, a.rows, [&](const Word& row) { rotation.apply(a, row, pair); });
        });
      });
    };
    rotate(stack);
    rotate(stack.slice(0, side).adjoint());
    team.sync();
    team.for_each(0, pairs_among(side), [&](const Word& k) {
      for_pair(k, [&](const Pair& pair) {
        for (const Word& own : {pair.first, pair.second})
          stack.store(own, own, stack.item(diagonal.load(0, own)[0] + diagonal.load(1, own)[0]));
        stack.store(pair.first, pair.second, stack.item(0));
        stack.store(pair.second, pair.first, stack.item(0));
      });
    });
    team.sync();
  });
}

Value<bool> orthogonalize_columns(const Team& team, unsigned part_size, const Block& stack, const Word& height) {
  Var<bool> is_far(true);
  for_({0, most_sweeps, 1, Unroll::Never}, [&](const Value<>& /*turn*/) {
    is_far = sweep_columns(team, part_size, stack, height);
    if_(!team.any_nearby(is_far), [] { break_(); });
  });
  return team.reduce({cast<std::uint32_t>(is_far.get())}, maximum_of_each)[0] == 0;
}

bool is_small_for_jacobi(const DeviceProperties& device, const Matrices& a) {
  const bool limits_loops = device.target.quirks.loop_turns != 0;
  return a.columns <= (limits_loops ? 32U : 64U) && a.rows * a.columns <= (limits_loops ? 1U << 11 : 1U << 13);
}

}  // namespace treadle::linalg
