#include "algorithms/linalg/teams/packing.hpp"

#include "algorithms/linalg/teams/team_kernel.hpp"
#include "lang/math/support.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::linalg {
namespace {

Matrices packed(const Stream& stream, DType type, bool is_complex, std::uint64_t count, std::uint64_t rows,
                std::uint64_t columns) {
  const Buffer<> items(stream.device(), type, count * rows * columns * (is_complex ? 2 : 1));
  return {items, is_complex,
          rows,  columns,
          1,     static_cast<std::int64_t>(rows),
          0,     {{count, static_cast<std::int64_t>(rows * columns)}}};
}

}  // namespace

std::optional<MatrixArgument> argument_of(const std::optional<Matrices>& matrices) {
  return matrices ? std::optional(MatrixArgument(*matrices)) : std::nullopt;
}

Matrices packed_like(const Stream& stream, const Matrices& like, std::uint64_t rows, std::uint64_t columns) {
  return packed(stream, like.items.type(), like.is_complex, like.count(), rows, columns);
}

Matrices packed_row(const Stream& stream, const Matrices& like, std::uint64_t length, DType type) {
  return packed(stream, type, false, like.count(), 1, length);
}

void fill_matrices(Stream& stream, KernelCall& call, const Matrices& to, const ItemAt& item, const Where& where) {
  const MatrixArgument target(to);
  const bool by_columns = to.row_stride == 1;
  const auto fill_item = [&] {
    const Position line = by_columns ? target.rows() : target.columns();
    const Position lines = by_columns ? target.columns() : target.rows();
    const Position matrix = global_index<UIndex>() / line / lines;
    const Word along = cast<std::uint32_t>(global_index<UIndex>() % line);
    const Word across = cast<std::uint32_t>(global_index<UIndex>() / line % lines);
    const Word row = by_columns ? along : across;
    const Word column = by_columns ? across : along;
    Block::of(target, matrix).store(row, column, item(matrix, row, column));
  };
  call.with(target, by_columns)
      .launch(
          stream, to.count() * to.rows * to.columns, {},
          [&] { if_(global_index<UIndex>() < extent<UIndex>(), fill_item); }, where);
}

Item item_in(const Block& a, Part part, const Word& row, const Word& column) {
  const Word i = minimum(row, a.rows - 1);
  const Word j = minimum(column, a.columns - 1);
  const Value<bool> is_inside = row == i && column == j;
  if (part != Part::Hermitian)
    return select(part == Part::All ? is_inside : is_inside && i <= j, a.load(i, j), a.item(0));
  const Item lower = a.load(maximum(i, j), minimum(i, j));
  return select(is_inside, select(i == j, a.item(lower[0]), select(i < j, conjugate_item(lower), lower)), a.item(0));
}

void copy_block(const Team& team, const Block& from, const Block& to) {
  team.for_items(from.rows, from.columns,
                 [&](const Word& row, const Word& column) { to.store(row, column, from.load(row, column)); });
}

ScaledCopy load_scaled(const Team& team, const Block& from, Part part, const Block& to,
                       const std::function<Scaling(const Value<>&)>& scaling_for) {
  Var<> own(cast(0, to.type));
  team.for_items(to.rows, to.columns, [&](const Word& row, const Word& column) {
    const Item item = part == Part::All ? from.load(row, column) : item_in(from, part, row, column);
    own = maximum(own, larger_part(item));
    to.store(row, column, item);
  });
  const Value<> largest = team.reduce({own.get()}, maximum_of_each)[0];
  const Scaling scaling = scaling_for(largest);
  team.for_items(to.rows, to.columns, [&](const Word& row, const Word& column) {
    to.store(row, column, item_times(to.load(row, column), scaling.factor));
  });
  team.sync();
  return {scaling, isfinite(largest)};
}

void copy_matrices(Stream& stream, const Matrices& from, const Matrices& to, Part part) {
  const MatrixArgument source(from);
  fill_matrices(stream, KernelCall("copy_matrices").with(source, part), to,
                [&](const Position& matrix, const Word& row, const Word& column) {
                  return item_in(Block::of(source, matrix), part, row, column);
                });
}

void fill_identities(Stream& stream, const Matrices& to) {
  KernelCall call("identities");
  fill_matrices(stream, call, to, [&](const Position& /*matrix*/, const Word& row, const Word& column) {
    Item item = zero_item(to.items.type(), to.parts());
    item[0] = cast(row == column, to.items.type());
    return item;
  });
}

Normalization::Normalization(Stream& stream, const Matrices& a, Part part, const Matrices& outcomes)
    : stream_(stream), a_(a), part_(part), fields_(stream.device(), a.count()) {
  constexpr std::uint64_t items_a_team = 1 << 14;
  const lang::FloatFormat format(a.items.type());
  const MatrixArgument source(a);
  const Param band(static_cast<std::uint32_t>(ceil_div(items_a_team, a.columns)));
  const std::uint64_t bands = ceil_div(a.rows, band.number().bits);
  const Param bands_each = Param::uindex(bands);
  fill(stream, fields_, 0);
  WorkgroupTeam(stream, items_a_team / 4)
      .launch(stream, KernelCall("greatest_exponents").with(source, part, band, bands_each, fields_), a.count() * bands,
              [&](const Team& team) {
                const Position matrix = workgroup_index<UIndex>() / bands_each.get();
                const Word first = cast<std::uint32_t>(workgroup_index<UIndex>() % bands_each.get()) * band.get();
                const Block items = Block::of(source, matrix);
                Var<> largest(cast(0, items.type));
                team.for_items(band.get(), items.columns, [&](const Word& row, const Word& column) {
                  largest = maximum(largest, larger_part(item_in(items, part, first + row, column)));
                });
                const Value<> field = format.exponent_field(format.magnitude_bits(largest.get()));
                const Value<> greatest = team.reduce({cast<std::uint32_t>(field)}, maximum_of_each)[0];
                team.once([&] { fields_.view().atomic_max(matrix, greatest); });
              });
  const auto special = static_cast<std::uint32_t>(2 * format.bias + 1);
  fill_matrices(stream, KernelCall("finite_outcomes").with(fields_, special), outcomes,
                [&](const Position& matrix, const Word& /*row*/, const Word& /*column*/) -> Item {
                  return {cast<std::uint32_t>(fields_[matrix] == special) * static_cast<unsigned>(Outcome::NotFinite)};
                });
  is_finite_ = std::ranges::max(stream.download(fields_)) != special;
}

Scaling Normalization::scaling(const Position& matrix, int exponent) const {
  return Scaling(lang::FloatFormat(a_.items.type()).power_of_two(fields_[matrix]), exponent);
}

void Normalization::copy_to(const Matrices& to, int exponent) const {
  const MatrixArgument source(a_);
  fill_matrices(stream_, KernelCall("normalize").with(source, part_, fields_, exponent), to,
                [&](const Position& matrix, const Word& row, const Word& column) {
                  return item_times(item_in(Block::of(source, matrix), part_, row, column),
                                    scaling(matrix, exponent).factor);
                });
}

void Normalization::restore(const Matrices& from, const Matrices& to, int exponent, bool negates) const {
  const MatrixArgument source(from);
  fill_matrices(stream_, KernelCall("restore_scale").with(source, fields_, exponent, negates), to,
                [&](const Position& matrix, const Word& row, const Word& column) {
                  const Item item = cast_item(Block::of(source, matrix).load(row, column), a_.items.type());
                  return item_times(negates ? negated(item) : item, scaling(matrix, exponent).inverse);
                });
}

}  // namespace treadle::linalg
