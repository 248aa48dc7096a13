#include "treadle/array/item_type.hpp"

namespace treadle {

std::string_view ItemType::name() const {
  if (is_complex) return part == DType::F64 ? "complex128" : "complex64";
  return info_of(part).numpy_name;
}

}  // namespace treadle
