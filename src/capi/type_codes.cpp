#include "capi/type_codes.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "treadle/array/array.hpp"
#include "treadle/base/error.hpp"

namespace treadle::capi {
namespace {

constexpr std::array types_by_code = {bool_,   int8,      int16,      int32,         int64,      uint8,
                                      uint16,  uint32,    uint64,     float16,       bfloat16,   float32,
                                      float64, complex64, complex128, float8_e4m3fn, float8_e5m2};
static_assert(types_by_code.size() == TREADLE_FLOAT8_E5M2 + 1 && TREADLE_MOST_AXES == Array::most_axes);

}  // namespace

ItemType type_of_code(treadle_dtype code, std::string_view caller) {
  if (code < 0 || code > TREADLE_FLOAT8_E5M2) throw TypeError(concat(caller, ": ", code, " is not a treadle_dtype"));
  return types_by_code[code];
}

treadle_dtype code_of_type(ItemType type) { return std::ranges::find(types_by_code, type) - types_by_code.begin(); }

}  // namespace treadle::capi
