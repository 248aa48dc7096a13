// Products in which each subgroup multiplies blocks of its own: with mma.sync, or with Vulkan's cooperative matrices.
#include <algorithm>

#include "base/lists.hpp"
#include "ir/matrix_forms.hpp"
#include "lang/matrix_layout.hpp"
#include "lang/trace.hpp"
#include "passes/tiles/products.hpp"

namespace treadle::passes {
namespace {

using ir::CooperativeForm;
using lang::matrix_items;
using tiles::Distribution;
using tiles::Staged;
using tiles::Word;

/// The instructions of a team. They hold each block as a Tuple of their own choice.
struct TeamInstructions {
  std::function<Tuple(const Staged& tile, const Word& row, const Word& column, bool is_right)> load;
  std::function<Tuple(const Tuple& left, const Tuple& right, const Tuple& sums)> multiply;
  std::function<Tuple(const Tuple& words)> left_from = std::identity();
  std::function<Tuple(const Tuple& items)> sums_from = std::identity();
  std::function<Tuple(const Tuple& sums)> items_of = std::identity();
};

Tuple multiply_blocks(const TileProduct& product, const TeamInstructions& team) {
  const std::optional<Staged> a = product.tensor_core_a();
  const Staged b = product.tensor_core_b();
  const Distribution result(product.sides, product.where);
  const unsigned down = result.rows.own() / 2;
  const unsigned across = result.columns.own() / 4;
  const auto place = [&](unsigned block, unsigned k) {
    return result.place_in_block(block / across, block % across, k);
  };
  const auto start_of_block = [](const Word& coordinate) { return coordinate & ~(matrix_side - 1); };

  std::vector<Tuple> blocks = make_list(1ULL * down * across, [&](unsigned block) {
    return team.sums_from(make_list(matrix_items, [&](unsigned k) { return product.sums[place(block, k)]; }));
  });
  for (unsigned inner = 0; inner < product.depth(); inner += product.step()) {
    const std::vector<Tuple> lefts = make_list(down, [&](unsigned row) {
      return a ? team.load(*a, start_of_block(result.rows.coordinate(2 * row)), inner, false)
               : team.left_from(product.words_of_a(row, inner));
    });
    for (unsigned column = 0; column < across; ++column) {
      const Tuple right = team.load(b, inner, start_of_block(result.columns.coordinate(4 * column)), true);
      for (unsigned row = 0; row < down; ++row)
        blocks[row * across + column] = team.multiply(lefts[row], right, blocks[row * across + column]);
    }
  }
  Tuple sums = product.sums;
  for (unsigned block = 0; block < blocks.size(); ++block) {
    const Tuple items = team.items_of(blocks[block]);
    for (unsigned k = 0; k < matrix_items; ++k) sums[place(block, k)] = items[k];
  }
  return sums;
}

/// NVIDIA's driver numbers the quarters of a thread's share across and then down, which is the other way from a Matrix.
Tuple with_middle_quarters_swapped(Tuple parts) {
  const auto quarter = std::ssize(parts) / 4;
  std::swap_ranges(parts.begin() + quarter, parts.begin() + 2 * quarter, parts.begin() + 2 * quarter);
  return parts;
}

/// Emits the operations on cooperative matrices of one size.
class Cooperative {
 public:
  Cooperative(DType factors, std::uint8_t side) : factors_(factors), side_(side) {}

  Value<> load(const Staged& tile, const Word& row, const Word& column, bool is_right) const {
    const auto use = is_right ? CooperativeForm::Use::Right : CooperativeForm::Use::Left;
    return access(ir::Op::CooperativeLoad, tile, row, column, {factors_, side_, use, tile.is_transposed}, {});
  }
  void store(const Staged& tile, const Word& row, const Word& column, const Value<>& sums) const {
    access(ir::Op::CooperativeStore, tile, row, column, {.side = side_}, {sums});
  }
  Value<> left_from(const Tuple& words) const {
    return emit(ir::Op::CooperativeMatrix, {factors_, side_, CooperativeForm::Use::Left}, words);
  }
  Value<> sums_from(const Tuple& items) const { return emit(ir::Op::CooperativeMatrix, {.side = side_}, items); }
  Value<> multiply(const Value<>& left, const Value<>& right, const Value<>& sums) const {
    return emit(ir::Op::CooperativeProduct, {.side = side_}, {left, right, sums});
  }

 private:
  static Value<> emit(ir::Op op, const CooperativeForm& form, const Tuple& operands) {
    return Trace::current().emit({.op = op, .immediate = form.bits()}, operands);
  }

  // assign_tile_layouts() fills in the stride.
  static Value<> access(ir::Op op, const Staged& tile, const Word& row, const Word& column, const CooperativeForm& form,
                        const Tuple& more) {
    const Tuple place = {tile.place_of(row, column), Word(0), Word(form.bits())};
    return Trace::current().emit({.op = op, .bounds = Bounds::Unchecked, .immediate = tile.items.memory().memory},
                                 joined(place, more));
  }

  DType factors_;
  std::uint8_t side_;
};

}  // namespace

Tuple multiply_by_teams(const TileProduct& product) {
  const auto load = [&](const Staged& tile, const Word& row, const Word& column, bool is_right) {
    const auto runs = [&](const Word& line, const Word& offset) {
      return tile.place((tile.is_transposed ? column : row) + line,
                        (tile.is_transposed ? row : column) + offset / 8 * tile.run());
    };
    return lang::load_matrix_words(tile.items, runs, tile.is_transposed == is_right, is_right, product.where);
  };
  return multiply_blocks(product, {load, [&](const Tuple& left, const Tuple& right, const Tuple& sums) {
                                     return lang::multiply_matrix_words(product.type(), joined(left, right), sums,
                                                                        product.where);
                                   }});
}

Tuple multiply_by_cooperative_teams(const TileProduct& product) {
  const Cooperative matrices(product.type(), matrix_side);
  const ir::Node items = {.op = ir::Op::CooperativeItems, .type = DType::F32, .lanes = matrix_items};
  return multiply_blocks(
      product,
      {.load = [&](const Staged& tile, const Word& row, const Word& column,
                   bool is_right) { return Tuple{matrices.load(tile, row, column, is_right)}; },
       .multiply = [&](const Tuple& a, const Tuple& b,
                       const Tuple& c) { return Tuple{matrices.multiply(a[0], b[0], c[0])}; },
       .left_from = [&](const Tuple& words) { return Tuple{matrices.left_from(with_middle_quarters_swapped(words))}; },
       .sums_from = [&](const Tuple& sums) { return Tuple{matrices.sums_from(with_middle_quarters_swapped(sums))}; },
       .items_of =
           [&](const Tuple& sums) { return with_middle_quarters_swapped(Trace::current().emit_lanes(items, sums)); }});
}

Tuple multiply_by_subgroups(const TileProduct& product, const Target& target, unsigned width) {
  const unsigned side = target.matrices.cooperative_side;
  const Cooperative matrices(product.type(), side);
  const Staged a = product.staged_a();
  const Staged scratch(DType::F32, {product.sides.rows, width}, 1, product.where);
  const Distribution result(product.sides, product.where);
  const unsigned across = width / side;
  const unsigned parts = product.sides.columns / width;
  const unsigned own_columns = result.columns.own() / parts;

  Tuple sums = product.sums;
  for (unsigned part = 0; part < parts; ++part) {
    shared_barrier();
    const Range blocks = {local_index() / subgroup_size(), product.sides.rows / side * across,
                          result.threads / target.subgroup_size, Unroll::Never};
    for_(blocks, [&](const Word& block) {
      const Word row = block / across * side;
      const Word column = block % across * side;
      Tuple steps = {matrices.sums_from({})};
      for (unsigned inner = 0; inner < product.depth(); inner += side) {
        const Value<> left = matrices.load(a, row, inner, false);
        steps.push_back(
            matrices.multiply(left, matrices.load(product.b, inner, column + part * width, true), steps.back()));
      }
      matrices.store(scratch, row, column, steps.back());
    });
    shared_barrier();
    const Tuple items = scratch.read(scratch.sides(), product.where);
    for (unsigned k = 0; k < items.size(); ++k) {
      Value<>& sum = sums[k / own_columns * result.columns.own() + part * own_columns + k % own_columns];
      sum = sum + items[k];
    }
  }
  return sums;
}

}  // namespace treadle::passes
