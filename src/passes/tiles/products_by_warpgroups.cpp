// Hopper's products, in which four teams multiply 64 rows straight from Shared memory.
//
// Each waits for its own result. The tensor cores stay busy all the same, since the warpgroups of a workgroup drift
// apart until one multiplies while another waits for a stage or computes something else.
#include <algorithm>

#include "base/lists.hpp"
#include "ir/matrix_forms.hpp"
#include "lang/matrix_layout.hpp"
#include "lang/trace.hpp"
#include "passes/tiles/products.hpp"

namespace treadle::passes {
namespace {

using tiles::Staged;
using tiles::Word;

/// PTX's matrix descriptors for the lines of a factor that one warpgroup takes, from the item where they start.
class Descriptors {
 public:
  Descriptors(const Staged& tile, const Word& row, const Word& column, bool along_depth)
      : along_depth_(along_depth),
        item_bytes_(size_of(tile.items.type())),
        row_bytes_(std::min(tile.stored().columns * item_bytes_, ir::tile_panel_bytes)),
        panel_bytes_(tile.stored().rows * row_bytes_) {
    const Word address = Trace::current().emit(
        {.op = ir::Op::SharedAddress, .bounds = Bounds::Unchecked, .immediate = tile.items.memory().memory},
        {tile.place_of(row, column)});
    low_ = (address >> 4 & 0x3fff) | (along_depth ? 1 : panel_bytes_ >> 4) << 16;
  }

  Value<> at_depth(unsigned inner) const {
    const unsigned along = inner * item_bytes_;
    const unsigned offset = along_depth_ ? along / row_bytes_ * panel_bytes_ + along % row_bytes_ : inner * row_bytes_;
    const std::uint64_t to_next_eight_rows = 8ULL * row_bytes_;
    const std::uint64_t swizzle = std::bit_width(ir::tile_panel_bytes / row_bytes_);
    return cast<std::uint64_t>(low_ + (offset >> 4)) | (to_next_eight_rows >> 4 << 32 | swizzle << 62);
  }

 private:
  bool along_depth_;
  unsigned item_bytes_;
  unsigned row_bytes_;  ///< Within a panel.
  unsigned panel_bytes_;
  Word low_;
};

/// Those of each instruction for one of the warpgroup's bands of 64 rows, from a column.
Tuple factor_operands(const TileProduct& product, const std::optional<Staged>& a, const Staged& b, unsigned band,
                      const Word& column) {
  const Word row =
      tiles::Distribution(product.sides, product.where).rows.coordinate(2 * band, product.team_leader) & ~63U;
  const auto left = a ? std::optional(Descriptors(*a, row, 0, !a->is_transposed)) : std::nullopt;
  const Descriptors right(b, 0, column, b.is_transposed);
  Tuple operands;
  for (unsigned inner = 0; inner < product.depth(); inner += product.step()) {
    operands = joined(std::move(operands), left ? Tuple{left->at_depth(inner)} : product.words_of_a(band, inner));
    operands.push_back(right.at_depth(inner));
  }
  return operands;
}

}  // namespace

Tuple multiply_by_warpgroups(const TileProduct& product) {
  const std::optional<Staged> a = product.tensor_core_a();
  const Staged b = product.tensor_core_b();
  const tiles::Distribution result(product.sides, product.where);
  // These instructions keep only about 14 bits of a sum of 8-bit floats, so each product starts afresh and is added in
  // f32. That takes a second set of registers, and hence narrower parts.
  const bool adds_later = is_float8(product.type()) && !product.starts_at_zero;
  // An instruction's sums cannot spill, so they take at most half of a thread's registers.
  const unsigned registers = 65536 / result.threads / std::max(Trace::current().function.residents, 1U);
  const unsigned all_blocks = result.columns.own() / 4;
  const unsigned blocks = std::min(all_blocks, std::clamp(std::bit_floor(registers / 16), 1U, adds_later ? 8U : 16U));
  const ir::WarpgroupForm form = {.factors = product.type(),
                                  .a_in_registers = !a,
                                  .a_along_depth = !a || !a->is_transposed,
                                  .b_along_depth = b.is_transposed,
                                  .starts_at_zero = product.starts_at_zero || adds_later};
  const ir::Node node = {.op = ir::Op::WarpgroupProduct,
                         .type = product.sums[0].type(),
                         .lanes = static_cast<std::uint16_t>(blocks * lang::matrix_items),
                         .immediate = std::bit_cast<std::uint64_t>(form)};

  Tuple sums = product.sums;
  for (unsigned band = 0; band < result.rows.own() / 2; ++band) {
    for (unsigned first = 0; first < all_blocks; first += blocks) {
      const Word column = result.columns.coordinate(4 * first, product.team_leader) & ~(matrix_side - 1);
      const auto sum_at = [&](unsigned k) -> Value<>& {
        return sums[result.place_in_block(band, first + k / lang::matrix_items, k % lang::matrix_items)];
      };
      Tuple operands = factor_operands(product, a, b, band, column);
      for (unsigned k = 0; k < node.lanes && !form.starts_at_zero; ++k) operands.push_back(sum_at(k));
      const Tuple results = Trace::current().emit_lanes(node, operands);
      for (unsigned k = 0; k < node.lanes; ++k) sum_at(k) = adds_later ? sum_at(k) + results[k] : results[k];
    }
  }
  return sums;
}

}  // namespace treadle::passes
