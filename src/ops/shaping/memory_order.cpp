#include "ops/shaping/memory_order.hpp"

#include "treadle/ops/views.hpp"

namespace treadle::ops {
namespace {

/// Whether every operand that moves along both axes has the larger stride on `later`. Nothing if none does. Axes count
/// from the last, which is 0.
std::optional<bool> is_transposed(std::span<const ArrayLayout> operands, std::size_t earlier, std::size_t later) {
  std::optional<bool> verdict;
  for (const ArrayLayout& layout : operands) {
    const auto stride = [&](std::size_t from_last) -> std::int64_t {
      if (from_last >= layout.shape.size()) return 0;
      const std::size_t axis = layout.shape.size() - 1 - from_last;
      return layout.shape[axis] == 1 ? 0 : std::abs(layout.strides[axis]);
    };
    if (stride(earlier) != 0 && stride(later) != 0) verdict = verdict.value_or(true) && stride(later) > stride(earlier);
  }
  return verdict;
}

}  // namespace

// The comparison is no strict order, so the result depends on the sort. NumPy's is this insertion sort.
ArrayRef in_order_of(const Array& result, std::span<const ArrayLayout> operands) {
  const std::size_t ndim = result.ndim();
  std::vector<std::size_t> fastest_first;
  for (std::size_t next = 0; next < ndim; ++next) {
    std::size_t place = next;
    for (std::size_t k = next; k-- > 0;) {
      const std::optional<bool> passes = is_transposed(operands, next, fastest_first[k]);
      if (passes == false) break;
      if (passes) place = k;
    }
    fastest_first.insert(fastest_first.begin() + static_cast<std::ptrdiff_t>(place), next);
  }
  Shape stored(ndim);
  Shape restored(ndim);
  for (std::size_t k = 0; k < ndim; ++k) {
    stored[k] = static_cast<std::int64_t>(ndim - 1 - fastest_first[ndim - 1 - k]);
    restored[stored[k]] = static_cast<std::int64_t>(k);
  }
  return permute_dims(ArrayRef(permute_dims(detach(result), stored)), restored);
}

}  // namespace treadle::ops
