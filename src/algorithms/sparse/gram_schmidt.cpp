// Each launch gives a workgroup a band of the columns. It ends by storing that band's partial sums, and each workgroup
// of the next launch starts by adding them all up for itself, so the sums cost no launches of their own.
#include "algorithms/sparse/gram_schmidt.hpp"

#include "algorithms/linalg/teams/packing.hpp"
#include "algorithms/linalg/teams/team_kernel.hpp"
#include "base/lists.hpp"
#include "primitives/common/policy.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::sparse {
namespace {

using linalg::Block;
using linalg::Item;
using linalg::item_sum;
using linalg::Team;
using linalg::Word;

/// The launches that leave sums. Each leaves a dot product for each old row, and then a measure of the new one.
constexpr unsigned summing_passes = 3;
constexpr unsigned rows_at_once = 4;

struct Band {
  const Team& team;
  Block basis;
  Word last;  ///< The new row.
  Word begin;
  Word end;

  /// The same member takes a column each time.
  void for_columns(const Team::Visit& visit) const { team.for_each(begin, end, visit); }
  Item own(const Word& column) const { return basis.load(last, column); }

  /// With `with_dots`, stores the new row's dot products in a row of `sums`. Then stores the sum of its `measure`.
  void store_sums(const Block& sums, const Word& band, bool with_dots, Value<> (*measure)(const Item&)) const {
    for_({0, with_dots ? last : Word(0), rows_at_once}, [&](const Word& first) {
      const auto rows = make_list(rows_at_once, [&](unsigned k) { return minimum(first + k, last - 1); });
      TupleVar dots(linalg::zero_item(basis.type, rows_at_once * basis.parts));
      const auto dot = [&](const Tuple& all, std::size_t k) { return sublist(all, k * basis.parts, basis.parts); };
      for_columns([&](const Word& column) {
        Tuple next;
        for (unsigned k = 0; k < rows_at_once; ++k)
          next = joined(std::move(next),
                        linalg::plus_product(dot(dots.get(), k), linalg::conjugate_item(basis.load(rows[k], column)),
                                             own(column)));
        dots.set(next);
      });
      const Tuple totals = team.reduce(dots.get(), item_sum);
      team.once([&] {
        for (unsigned k = 0; k < rows_at_once; ++k) sums.store(band, rows[k], dot(totals, k));
      });
    });
    Var<> size(cast(0, basis.type));
    for_columns([&](const Word& column) { size += measure(own(column)); });
    const Value<> total = team.reduce({size.get()}, item_sum)[0];
    team.once([&] { sums.store(band, last, basis.item(total)); });
  }

  /// Adds up the columns of `sums`, from `first` on, into a row of `totals`.
  void add_up(const Block& sums, const Word& first, const Block& totals, const Word& band) const {
    team.for_parts(Team::most_lanes, first, last + 1, [&](const Team& part, const Word& k) {
      TupleVar sum(basis.item(0));
      part.for_each(0, sums.rows, [&](const Word& other) { sum.set(item_sum(sum.get(), sums.load(other, k))); });
      const Item total = part.reduce(sum.get(), item_sum);
      part.once([&] { totals.store(band, k, total); });
    });
    team.sync();
  }

  /// Takes the old rows, with these weights, from the new one, and scales it.
  void take_out(const Block& weights, const Word& band, const Value<>& factor) const {
    constexpr unsigned columns_at_once = 4;
    team.for_each(0, ceil_div(end - begin, columns_at_once * team.size()) * team.size(), [&](const Word& group) {
      const Word first = begin + group / team.size() * (columns_at_once * team.size()) + group % team.size();
      const auto column = [&](unsigned k) { return first + k * team.size(); };
      auto sums = make_list(columns_at_once, [&](unsigned /*k*/) { return TupleVar(basis.item(0)); });
      team.for_all(0, last, [&](const Word& row) {
        for (unsigned k = 0; k < columns_at_once; ++k)
          sums[k].set(linalg::plus_product(sums[k].get(), weights.load(band, row),
                                           basis.load(row, minimum(column(k), end - 1))));
      });
      for (unsigned k = 0; k < columns_at_once; ++k) {
        if_(column(k) < end, [&] {
          basis.store(last, column(k),
                      linalg::item_times(item_sum(own(column(k)), linalg::negated(sums[k].get())), factor));
        });
      }
    });
  }
};

}  // namespace

void extend_basis(Stream& stream, const linalg::Matrices& basis, const linalg::Matrices& w,
                  const linalg::Matrices& coefficients) {
  constexpr std::uint64_t least_band = 1024;
  // Every band reads the sums of all, which a CPU's few threads would feel.
  constexpr primitives::DevicePolicy<std::uint64_t> most_bands = {.parallel = 512, .sequential = 64};
  const std::uint64_t length = round_up(ceil_div(basis.columns, most_bands.on(stream.device())), least_band);
  const std::uint64_t bands = ceil_div(basis.columns, length);
  const Param band_length(static_cast<std::uint32_t>(length));
  const auto scratch = [&] { return linalg::MatrixArgument(linalg::packed_like(stream, basis, bands, basis.rows)); };
  const auto partial_sums = make_list(summing_passes, [&](unsigned /*pass*/) { return scratch(); });
  const linalg::MatrixArgument all_totals(linalg::packed_like(stream, basis, summing_passes * bands, basis.rows));
  const linalg::MatrixArgument rows(basis);
  const linalg::MatrixArgument given(w);
  const linalg::MatrixArgument result(coefficients);
  for (unsigned pass = 0; pass <= summing_passes; ++pass) {
    KernelCall call("gram_schmidt");
    call.with(rows, given, result, partial_sums, all_totals, band_length, pass);
    linalg::WorkgroupTeam(stream, least_band).launch(stream, call, bands, [&](const Team& team) {
      const Word number = cast<std::uint32_t>(workgroup_index<UIndex>());
      const Block whole = Block::of(rows, 0);
      const Word begin = number * band_length.get();
      const Band band = {team, whole, whole.rows - 1, begin, minimum(begin + band_length.get(), whole.columns)};
      const auto sums = [&](unsigned of_pass) { return Block::of(partial_sums[of_pass], 0); };
      const auto totals = [&](unsigned of_pass) {
        return Block::of(all_totals, 0).slice(of_pass * sums(0).rows, sums(0).rows);
      };
      if (pass == 0) {
        band.for_columns(
            [&](const Word& column) { whole.store(band.last, column, Block::of(given, 0).load(0, column)); });
        return band.store_sums(sums(0), number, true, linalg::magnitude);
      }
      band.add_up(sums(pass - 1), pass == summing_passes ? band.last : Word(0), totals(pass - 1), number);
      // The row is scaled in the first pass, so that its squares stay in range.
      const linalg::Scaling scaling(totals(0).load(number, band.last)[0]);
      if (pass != summing_passes) {
        band.take_out(totals(pass - 1), number, pass == 1 ? scaling.factor : cast(1, whole.type));
        return band.store_sums(sums(pass), number, pass == 1, linalg::squared_size);
      }
      const Value<> square = totals(2).load(number, band.last)[0];
      const Value<> norm = select(2 * square <= totals(1).load(number, band.last)[0], 0, sqrt(square));
      band.for_columns([&](const Word& column) {
        whole.store(band.last, column, select(norm == 0, whole.item(0), linalg::quotient(band.own(column), {norm})));
      });
      team.for_each(0, select(number == 0, whole.rows, 0), [&](const Word& k) {
        const Word old = minimum(k, band.last - 1);
        const Item sum = item_sum(totals(0).load(0, old), linalg::item_times(totals(1).load(0, old), scaling.inverse));
        Block::of(result, 0).store(0, k, select(k == band.last, whole.item(norm * scaling.inverse), sum));
      });
    });
  }
}

}  // namespace treadle::sparse
