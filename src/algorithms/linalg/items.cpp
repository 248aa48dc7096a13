#include "algorithms/linalg/items.hpp"

#include "base/lists.hpp"
#include "treadle/lang/complex.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::linalg {

Item zero_item(DType type, unsigned parts) { return constants(std::vector(parts, Scalar(type, 0))); }

Item cast_item(const Item& item, DType type) {
  return map_list(item, [&](const Value<>& part) { return cast(part, type); });
}

Item conjugate_item(Item item) {
  if (item.size() == 2) item[1] = -item[1];
  return item;
}

Item negated(const Item& item) {
  return map_list(item, [](const Value<>& part) { return -part; });
}

Item item_sum(const Item& a, const Item& b) {
  return make_list(a.size(), [&](unsigned k) { return a[k] + b[k]; });
}

Item plus_product(const Item& sum, const Item& a, const Item& b) {
  if (!is_float(a[0].type())) return {a[0] * b[0] + sum[0]};
  const lang::RelaxedScope relaxed;
  if (a.size() == 1) return {multiply_add(a[0], b[0], sum[0])};
  return {multiply_add(-a[1], b[1], multiply_add(a[0], b[0], sum[0])),
          multiply_add(a[1], b[0], multiply_add(a[0], b[1], sum[1]))};
}

Item item_times(const Item& item, const Value<>& factor) {
  // Under set_relaxed_floats() a driver would take the factor back out of the products that follow.
  return map_list(item, [&](const Value<>& part) { return opaque(part * factor); });
}

Item times(const Item& a, const Item& b) {
  if (a.size() == 1) return {a[0] * b[0]};
  return {multiply_add(a[0], b[0], -a[1] * b[1]), multiply_add(a[0], b[1], a[1] * b[0])};
}

Value<> squared_size(const Item& item) {
  return item.size() == 1 ? item[0] * item[0] : multiply_add(item[0], item[0], item[1] * item[1]);
}

Value<> larger_part(const Item& item) { return item.size() == 1 ? abs(item[0]) : maximum(abs(item[0]), abs(item[1])); }

Item quotient(const Item& a, const Item& b) {
  if (b.size() == 1) return map_list(a, [&](const Value<>& part) { return part / b[0]; });
  const Complex<> z = Complex<>{a[0], a[1]} / Complex<>{b[0], b[1]};
  return {z.real, z.imag};
}

Value<> magnitude(const Item& item) { return item.size() == 1 ? abs(item[0]) : abs(item[0]) + abs(item[1]); }

}  // namespace treadle::linalg
