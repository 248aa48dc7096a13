#include "treadle/array/item_type.hpp"

#include <array>

namespace treadle {

std::string_view ItemType::name() const {
  static constexpr std::array<std::string_view, 14> names = {"bool",     "int8",    "uint8",   "int16",  "uint16",
                                                             "int32",    "uint32",  "int64",   "uint64", "float16",
                                                             "bfloat16", "float32", "float64", "index"};
  if (is_complex) return part == DType::F64 ? "complex128" : "complex64";
  return names.at(static_cast<std::size_t>(part));
}

}  // namespace treadle
