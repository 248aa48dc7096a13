#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "ops/elementwise/kinds.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/operators.hpp"

namespace treadle {
namespace ops {
namespace {

DType promote_integers(DType a, DType b) {
  if (is_signed(a) == is_signed(b)) return size_of(a) >= size_of(b) ? a : b;
  const unsigned bytes = std::max(size_of(is_signed(a) ? a : b), 2 * size_of(is_signed(a) ? b : a));
  return bytes > 8 ? DType::F64 : integer_type(bytes, true);
}

DType promote_parts(DType a, DType b) {
  if (a == b || b == DType::Bool) return a;
  if (a == DType::Bool) return b;
  if (is_integer(a) && is_integer(b)) return promote_integers(a, b);
  if (is_float(a) && is_float(b) && size_of(a) == size_of(b)) return DType::F32;
  if (!is_float(a)) std::swap(a, b);
  const DType other = float_holding(b).part;
  return size_of(a) >= size_of(other) ? a : other;
}

ItemType beside_weak(ItemType strong, ItemType weak) {
  if (kind_of(weak) <= kind_of(strong)) return strong;
  return is_inexact(strong) ? ItemType(working_part(strong.part), true) : weak;
}

Formula cast_formula(ItemType type) {
  return Formula("astype", [type](const Tuple& parts) -> Tuple {
    if (type == bool_ && parts.size() == 2) return {parts[0] != 0 || parts[1] != 0};
    const Value<> first = cast(parts[0], type.part);
    if (!type.is_complex) return {first};
    return {first, parts.size() == 2 ? cast(parts[1], type.part) : cast(0, type.part)};
  });
}

const Formula& cast_to(ItemType type) {
  static const std::vector<Formula> casts = make_list(
      2 * dtype_table.size(), [](unsigned k) { return cast_formula({static_cast<DType>(k / 2), k % 2 == 1}); });
  return casts[2 * static_cast<std::size_t>(type.part) + (type.is_complex ? 1 : 0)];
}

HostNumber cast_on_host(const HostNumber& number, ItemType from, ItemType to) {
  const Scalar zero(to.part, 0);
  if (from.is_complex && to == bool_) return {number.real.as_double() != 0 || number.imag.as_double() != 0, zero};
  return {ir::convert(number.real, to.part),
          from.is_complex && to.is_complex ? ir::convert(number.imag, to.part) : zero};
}

}  // namespace

bool overflows(const Array& x, ItemType type) {
  return x.is_weak() && kind_of(type) == Kind::Integer && kind_of(x.dtype()) == Kind::Integer &&
         !x.known_number()->real.adapted(type.part);
}

Array converted(std::string_view caller, const Array& x, ItemType type) {
  if (x.dtype() == type && !x.is_weak()) return x;
  const std::optional<HostNumber> number = x.ndim() == 0 ? x.known_number() : std::nullopt;
  if (!number) return cast_to(type)(x);
  if (overflows(x, type)) {
    throw OverflowError(concat(caller, ": the integer ", number->real.text(), " is out of bounds for ", type.name()));
  }
  if (x.is_weak() && type == float8_e4m3fn && x.dtype() != bool_ && !number->real.adapted(type.part)) {
    throw OverflowError(concat(caller, ": ", number->real.text(), " is out of bounds for ", type.name(),
                               ", which has no infinity; cast the array to a wider float"));
  }
  return Array::constant(cast_on_host(*number, x.dtype(), type), type, x.place());
}

ItemType promoted(std::string_view caller, std::span<const Array> arrays) {
  if (arrays.empty()) throw ArgumentError(concat(caller, ": at least one array is needed"));
  ItemType integers = bool_;
  std::optional<ItemType> floats;
  ItemType weak = bool_;
  for (const Array& array : arrays) {
    const ItemType type = array.dtype();
    if (array.is_weak()) {
      if (kind_of(type) > kind_of(weak) || (type == uint64 && weak == int64)) weak = type;
    } else if (is_inexact(type)) {
      floats = promote_types(floats.value_or(type), type);
    } else {
      integers = promote_types(integers, type);
    }
  }
  const bool has_float64 = floats && floats->part == DType::F64;
  ItemType result = floats.value_or(integers);
  // Each integer meets the float apart: int8 and uint8 both fit float16, though their int16 does not.
  for (const Array& array : floats&& integers != bool_ ? arrays : arrays.first(0)) {
    if (!array.is_weak()) result = promote_types(result, array.dtype());
  }
  result = beside_weak(result, weak);
  if (result.part == DType::F64 && !has_float64) result.part = common_place(caller, arrays).default_float().part;
  return result;
}

Array number_as(Scalar number, ItemType type) {
  return Array::constant({ir::convert(number, type.part), Scalar(type.part, 0)}, type);
}

}  // namespace ops

ItemType promote_types(ItemType a, ItemType b) {
  return {ops::promote_parts(a.part, b.part), a.is_complex || b.is_complex};
}

ItemType result_type(std::span<const Array> arrays) { return ops::promoted("result_type", arrays); }

Array astype(const Array& x, ItemType type) { return ops::converted("astype", x, type); }

}  // namespace treadle
