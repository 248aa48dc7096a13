#pragma once

#include "treadle/array/reference.hpp"

namespace treadle {

/// Sums products over the axes that the output does not name, as in "bij,bjk->bik". The operands are promoted to one
/// type, and the pair with the smallest result is multiplied first. One operand with nothing to sum gives a view.
ArrayRef einsum_view(std::string_view subscripts, const std::vector<ArrayRef>& operands);
/// The same for values.
Array einsum(std::string_view subscripts, const std::vector<Array>& operands);

}  // namespace treadle
