#include "lang/tiles/staged.hpp"

#include <algorithm>

#include "lang/trace.hpp"

namespace treadle::tiles {

Staged::Staged(DType type, Sides sides, unsigned stages, const Where& where)
    : items(Shared<>(type, std::uint64_t{stages} * sides.rows * sides.columns, where).unchecked()), stored_(sides) {}

Staged Staged::at_stage(const Word& stage) const {
  Staged other = *this;
  other.first_ = stage * (stored_.rows * stored_.columns);
  return other;
}

bool Staged::is_current() const {
  return !last_take || (*last_take == own_take && !Trace::current().is_in_loop_since(own_take));
}

Staged Staged::transposed() const {
  Staged other = *this;
  other.is_transposed = !is_transposed;
  return other;
}

Tuple Staged::read(Sides wanted, const Where& where) const {
  return Distribution(wanted, where).each_item([&](const Word& row, const Word& column) {
    return (*this)(sides().rows == 1 ? Word(0) : row, sides().columns == 1 ? Word(0) : column);
  });
}

// The runs of each row are shuffled, so that the eight rows that a team reads at once lie in different banks.
Word Staged::place(const Word& row, const Word& column) const {
  const unsigned run = 16 / size_of(items.type());
  const unsigned runs = std::clamp(stored_.columns / run, 1U, 8U);
  return first_ + row * stored_.columns + (column ^ (row / (8 / runs) % runs * run));
}

}  // namespace treadle::tiles
