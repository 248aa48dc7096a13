#include "algorithms/linalg/cached_matrix.hpp"

#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::linalg {
namespace {

constexpr unsigned cache_line_bytes = 64;

/// An odd number of cache lines, so that the items of a column fall in different sets of the cache.
unsigned pitch_of(unsigned columns, DType type) {
  const unsigned line = cache_line_bytes / size_of(type);
  return static_cast<unsigned>(ceil_div(columns, line) | 1) * line;
}

}  // namespace

// The sums fill 12 of AVX2's 16 registers. That leaves two for a row of one factor and two for items of the other.
// Complex factors need more of them.
RegisterBlock::RegisterBlock(DType type, unsigned parts)
    : rows(parts == 1 ? 6 : 4), columns(64 / size_of(type) / parts) {}

CachedMatrix::CachedMatrix(const Item& like, unsigned rows, unsigned columns)
    : types_(types_of(like)), row_step_(pitch_of(columns, types_[0])), items_(types_, 1ULL * rows * row_step_) {}

void CachedMatrix::clear(const Position& top, const Position& bottom, const Position& left,
                         const Position& right) const {
  const Item zero = zero_item(types_[0], types_.size());
  for_(top, bottom,
       [&](const Position& row) { for_(left, right, [&](const Position& column) { store(row, column, zero); }); });
}

CachedMatrix CachedMatrix::transposed() const {
  CachedMatrix flipped = *this;
  std::swap(flipped.row_step_, flipped.column_step_);
  return flipped;
}

// Each sum is a scalar here. The C compiler packs neighbours into vectors, since they are stored side by side.
void CachedMatrix::add_product(const CachedMatrix& a, const CachedMatrix& b, const Position& rows,
                               const Position& columns, const Position& depth) const {
  const RegisterBlock block(types_[0], types_.size());
  const unsigned width = block.columns;
  const auto add_block = [&](const Position& row, const Position& column) {
    const Position corner = place(row, column);
    const auto own = [&](unsigned k) { return corner + (k / width * row_step_ + k % width); };
    auto sums = make_list(1ULL * block.rows * width, [&](unsigned k) { return TupleVar(items_[own(k)]); });
    // Rows past the last repeat it. That also hides how far apart they are, or GCC would load them as vectors and spend
    // a shuffle on each item, which costs a third of the speed.
    const auto left = make_list(block.rows, [&](unsigned r) { return a.place(minimum(row + r, rows - 1), 0); });
    for_({0, depth, 1, Unroll::Never}, [&](const Position& inner) {
      const Position right = b.place(inner, column);
      const std::vector<Item> across = make_list(width, [&](unsigned k) { return b.items_[right + k]; });
      for (unsigned r = 0; r < block.rows; ++r) {
        const Item factor = a.items_[left[r] + inner * a.column_step_];
        for (unsigned k = 0; k < width; ++k) {
          TupleVar& sum = sums[r * width + k];
          sum.set(plus_product(sum.get(), across[k], factor));
        }
      }
    });
    for (unsigned k = 0; k < sums.size(); ++k) items_.store(own(k), sums[k].get());
  };
  // A strip of b stays in the first cache while all of a passes it.
  for_({0, ceil_div(columns, width), 1, Unroll::Never}, [&](const Position& strip) {
    for_({0, ceil_div(rows, block.rows), 1, Unroll::Never},
         [&](const Position& band) { add_block(band * block.rows, strip * width); });
  });
}

}  // namespace treadle::linalg
