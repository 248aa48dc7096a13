#include "algorithms/linalg/teams/tridiagonal.hpp"

#include "base/lists.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::linalg {
namespace {

/// For a number within the range of f32. A root and a division, above all of f64, would be most of a rotation's cost.
Value<> reciprocal_root(const Value<>& x) {
  Value<> root = cast(fast::rsqrt(cast<float>(x)), x.type());
  for (unsigned step = 0; step < (x.type() == DType::F32 ? 1U : 2U); ++step)
    root = multiply_add(root * 0.5, multiply_add(-x * root, root, 1), root);
  return root;
}

/// The rotations depend on one another, so sharing them out would gain nothing. Each member finds them all from a copy
/// of its own, and applies them to its own rows of the vectors, which needs no barrier.
class ImplicitQl {
 public:
  ImplicitQl(const Team& team, const Block& a, const Block& vectors, unsigned most_rows)
      : team_(team),
        vectors_(vectors),
        side_(a.rows),
        type_(a.type),
        diagonal_(Local<>(type_, most_rows).unchecked()),
        beside_(Local<>(type_, most_rows).unchecked()) {
    team.for_all(0, side_, [&](const Word& k) {
      diagonal_.store(k, a.load(k, k)[0]);
      beside_.store(k, select(k + 1 < side_, a.load(minimum(k + 1, side_ - 1), k)[0], 0));
    });
  }

  Value<bool> converges() const {
    constexpr unsigned most_steps_a_value = 30;
    Var<std::uint32_t> first(0);
    Var<std::uint32_t> steps(0);
    while_([&] { return first + 1 < side_ && steps < most_steps_a_value * side_; },
           [&] {
             Var<std::uint32_t> last(first.get());
             while_([&] { return and_(last + 1 < side_, [&] { return !is_negligible(last); }); }, [&] { last += 1; });
             if_(last == first, [&] { first += 1; }).else_([&] {
               step(first, last);
               steps += 1;
             });
           });
    return first + 1 >= side_;
  }

  Value<> value(const Word& k) const { return diagonal_[k]; }

 private:
  /// Anything below the floor counts too, so that no square in step() underflows.
  Value<bool> is_negligible(const Word& k) const {
    const double epsilon = type_ == DType::F32 ? 0x1p-24 : 0x1p-53;
    return !(abs(beside_[k]) >
             maximum((abs(diagonal_[k]) + abs(diagonal_[k + 1])) * (epsilon / 2), epsilon * epsilon * 64));
  }

  /// One sweep with Wilkinson's shift, which chases a bulge from the last row of a block up to its first.
  void step(const Word& first, const Word& last) const {
    const Value<> half_gap = (diagonal_[first + 1] - diagonal_[first]) * 0.5;
    const Value<> coupling = beside_[first];
    const Value<> root = copysign(sqrt(multiply_add(half_gap, half_gap, coupling * coupling)), half_gap);
    Var<> lead(diagonal_[last] - diagonal_[first] + coupling * coupling / (half_gap + root));
    Var<> sine(cast(1, type_));
    Var<> cosine(cast(1, type_));
    Var<> moved(cast(0, type_));
    for_({first, last, 1, Unroll::Never}, [&](const Word& turn) {
      const Word k = last - 1 - (turn - first);
      const Value<> bulge = sine * beside_[k];
      const Value<> kept = cosine * beside_[k];
      // The bulge is a product of sines, and may be tiny.
      const Scaling scaling(maximum(abs(bulge), abs(lead)));
      const Value<> x = opaque(lead * scaling.factor);
      const Value<> y = opaque(bulge * scaling.factor);
      const Value<> square = multiply_add(x, x, y * y);
      const Value<> reciprocal = reciprocal_root(select(square == 0, 1, square));
      sine = y * reciprocal;
      cosine = select(square == 0, 1, x * reciprocal);
      beside_.store(k + 1, square * reciprocal * scaling.inverse);
      const Value<> lower = diagonal_[k + 1] - moved;
      const Value<> spread = multiply_add(diagonal_[k] - lower, sine, 2 * cosine * kept);
      moved = sine * spread;
      diagonal_.store(k + 1, lower + moved);
      lead = multiply_add(cosine, spread, -kept);
      rotate_vectors(k, cosine, sine);
    });
    diagonal_.store(first, diagonal_[first] - moved);
    beside_.store(first, lead);
    beside_.store(last, 0);
  }

  void rotate_vectors(const Word& k, const Value<>& cosine, const Value<>& sine) const {
    team_.for_each(0, vectors_.rows, [&](const Word& row) {
      const Item x = vectors_.load(row, k);
      const Item y = vectors_.load(row, k + 1);
      vectors_.store(
          row, k, make_list(x.size(), [&](unsigned part) { return multiply_add(cosine, x[part], -sine * y[part]); }));
      vectors_.store(row, k + 1,
                     make_list(x.size(), [&](unsigned part) { return multiply_add(cosine, y[part], sine * x[part]); }));
    });
  }

  const Team& team_;
  const Block& vectors_;
  Word side_;
  DType type_;
  InOut<> diagonal_;
  InOut<> beside_;  ///< Between each row and the next.
};

}  // namespace

Value<bool> diagonalize(const Team& team, unsigned part_size, const Block& a, const Block& scales, const Block& values,
                        const Block& vectors, unsigned most_rows) {
  const Word side = a.rows;
  const Reflectors reflectors = {a.slice(1, side - 1), scales};
  team.for_all(0, side - 1, [&](const Word& k) {
    reflectors.form(team, k);
    for (const Block& lines : {a, a.adjoint()}) {
      team.sync();
      team.for_parts(part_size, k + 1, side, [&](const Team& part, const Word& line) {
        reflectors.apply(part, k, true, lines.slice(1, side - 1), line);
      });
    }
    team.sync();
  });
  if_(vectors.rows != 0, [&] {
    team.for_each(0, side, [&](const Word& k) {
      vectors.store(k, 0, a.item(k == 0));
      vectors.store(0, k, a.item(k == 0));
    });
    reflectors.expand(team, part_size, vectors.slice(1, side - 1).transposed().slice(1, side - 1).transposed());
  });
  Var<bool> has_converged(true);
  // Members that have no row sit out.
  team.once_among(side, [&] {
    const ImplicitQl iteration(team, a, vectors, most_rows);
    has_converged = iteration.converges();
    team.for_each(0, side, [&](const Word& k) { values.store(0, k, {iteration.value(k)}); });
  });
  return has_converged;
}

}  // namespace treadle::linalg
