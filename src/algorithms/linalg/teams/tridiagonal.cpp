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

/// One row of real numbers.
struct Line {
  const Block& block;
  unsigned row;

  Value<> operator[](const Word& k) const { return block.load(row, k)[0]; }
  void store(const Word& k, const Operand& number) const { block.store(row, k, {cast(number, block.type)}); }
};

/// Each rotation of a step depends on the one before, so one member finds them all. Every member then applies them to
/// its own rows of the vectors.
class ImplicitQl {
 public:
  ImplicitQl(const Team& team, const Block& a, const Block& work)
      : team_(team),
        side_(a.rows),
        type_(a.type),
        diagonal_{work, 0},
        beside_{work, 1},
        cosines_{work, 2},
        sines_{work, 3} {
    team.for_each(0, side_, [&](const Word& k) {
      diagonal_.store(k, a.load(k, k)[0]);
      beside_.store(k, select(k + 1 < side_, a.load(minimum(k + 1, side_ - 1), k)[0], 0));
    });
  }

  Value<bool> converges(const Block& vectors) const {
    constexpr unsigned most_steps_a_value = 30;
    Var<std::uint32_t> first(0);
    for_({0, most_steps_a_value * side_, 1, Unroll::Never}, [&](const Word& /*turn*/) {
      Var<std::uint32_t> last(0);
      team_.sync();
      team_.once([&] {
        while_([&] { return and_(first + 1 < side_, [&] { return is_negligible(first); }); }, [&] { first += 1; });
        if_(first + 1 < side_, [&] {
          last = first + 1;
          while_([&] { return and_(last + 1 < side_, [&] { return !is_negligible(last); }); }, [&] { last += 1; });
          step(first, last);
        });
      });
      if_(!team_.any_nearby(last != 0), [] { break_(); });
      const Tuple block = team_.reduce({minimum(first, last), last.get()}, maximum_of_each);
      team_.for_each(0, vectors.rows, [&](const Word& row) { rotate_row(vectors, row, block[0], block[1]); });
    });
    return first + 1 >= side_;
  }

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
      cosines_.store(k, cosine);
      sines_.store(k, sine);
    });
    diagonal_.store(first, diagonal_[first] - moved);
    beside_.store(first, lead);
    beside_.store(last, 0);
  }

  void rotate_row(const Block& vectors, const Word& row, const Word& first, const Word& last) const {
    TupleVar carried(vectors.load(row, last));
    for_(first, last, [&](const Word& turn) {
      const Word k = last - 1 - (turn - first);
      const Value<> cosine = cosines_[k];
      const Value<> sine = sines_[k];
      const Item x = vectors.load(row, k);
      const Item y = carried.get();
      vectors.store(row, k + 1,
                    make_list(x.size(), [&](unsigned part) { return multiply_add(cosine, y[part], sine * x[part]); }));
      carried.set(make_list(x.size(), [&](unsigned part) { return multiply_add(cosine, x[part], -sine * y[part]); }));
    });
    vectors.store(row, first, carried.get());
  }

  const Team& team_;
  Word side_;
  DType type_;
  Line diagonal_;
  Line beside_;  ///< Between each row and the next.
  Line cosines_;
  Line sines_;
};

}  // namespace

Value<bool> diagonalize(const Team& team, unsigned part_size, const Block& a, const Block& scales, const Block& work,
                        const Block& vectors) {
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
  return ImplicitQl(team, a, work).converges(vectors);
}

}  // namespace treadle::linalg
