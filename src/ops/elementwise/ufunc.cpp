#include "ops/elementwise/ufunc.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::ops {
namespace {

[[noreturn]] void refuse_types(std::string_view name, std::span<const Array> operands, std::string_view wanted) {
  const auto names = map_list(operands, [](const Array& x) { return std::string(x.dtype().name()); });
  throw TypeError(concat(name, ": not supported for ", join(names, " and "), "; it takes ", wanted));
}

ItemType smallest_float(ItemType common, std::span<const Array> operands) {
  ItemType type = float16;
  for (const Array& x : operands) type = promote_types(type, float_holding(x.is_weak() ? common : x.dtype()));
  return type;
}

}  // namespace

Ufunc::Ufunc(const char* name, Takes takes, Callable real, std::optional<Callable> complex)
    : name_(name), takes_(takes), real_(name, std::move(real)) {
  if (complex) complex_.emplace(name, std::move(*complex));
}

ItemType Ufunc::type_for(std::span<const Array> operands) const {
  const ItemType type = promoted(name_, operands);
  if (takes_ == Takes::OnlyIntegers && kind_of(type) != Kind::Integer)
    refuse_types(name_, operands, "integers of a common type");
  if (is_inexact(type)) {
    if (takes_ == Takes::Bits || takes_ == Takes::Integers) refuse_types(name_, operands, "integers of a common type");
    if (type.is_complex && !complex_) refuse_types(name_, operands, "real numbers");
    return type;
  }
  if (takes_ == Takes::Floats || takes_ == Takes::DefaultFloats) {
    const ItemType smallest = takes_ == Takes::Floats ? smallest_float(type, operands) : float64;
    return smallest == float64 ? common_place(name_, operands).default_float() : smallest;
  }
  if (type != bool_) return type;
  if (takes_ == Takes::Numbers) refuse_types(name_, operands, "numbers; for bools use ~, ^ or the logical functions");
  return takes_ == Takes::BoolsAsInt8 || takes_ == Takes::Integers ? int8 : type;
}

Array Ufunc::operator()(const Array& x) const {
  const ItemType type = type_for({&x, 1});
  return formula_for(type)(converted(name_, x, type));
}

Array Ufunc::operator()(const Array& a, const Array& b) const {
  std::array<Array, 2> operands = {a, b};
  const ItemType type = type_for(operands);
  for (Array& x : operands) {
    if (x.dtype() != type) x = converted(name_, x, type);
  }
  return formula_for(type)(std::span<const Array>(operands));
}

Tuple call_widened(const Callable& body, const Tuple& operands) {
  const DType type = operands[0].type();
  const Tuple results = body.call()(map_list(operands, [&](Real x) { return cast(x, working_part(type)); }));
  return map_list(results, [&](Real x) { return is_float(x.type()) ? cast(x, type) : x; });
}

Value<bool> complex_less(Pair a, Pair b) {
  return (a.real < b.real && !isnan(a.imag) && !isnan(b.imag)) || (a.real == b.real && a.imag < b.imag);
}

}  // namespace treadle::ops
