#include "ops/signal/coefficients.hpp"

#include "base/lists.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/ops/creation.hpp"

namespace treadle::ops {
namespace {

template <class T>
Polynomial read_widened(const Array& x) {
  return map_list(x.to_vector<T>(), [](const T& item) { return std::complex<double>(item); });
}

std::vector<double> real_parts(const Polynomial& numbers) {
  return map_list(numbers, [](const std::complex<double>& z) { return z.real(); });
}

}  // namespace

// Floats are read as they are, so that none of this takes a kernel.
Polynomial complex_on_host(const Array& x) {
  const Array floats = as_samples(x);
  if (floats.dtype() == complex64) return read_widened<std::complex<float>>(floats);
  if (floats.dtype() == complex128) return read_widened<std::complex<double>>(floats);
  return floats.dtype() == float32 ? read_widened<float>(floats) : read_widened<double>(floats);
}

std::vector<double> doubles_on_host(const Array& x) { return real_parts(complex_on_host(x)); }

Array held_as(DType type, const std::vector<double>& numbers, const Array& x) {
  if (type == DType::F64) return asarray(numbers, std::nullopt, x.place());
  return asarray(std::vector<float>(numbers.begin(), numbers.end()), std::nullopt, x.place());
}

Array held_like(const Polynomial& numbers, const Array& x) {
  if (!x.dtype().is_complex) return held_as(x.dtype().part, real_parts(numbers), x);
  if (x.dtype() == complex128) return asarray(numbers, std::nullopt, x.place());
  return asarray(std::vector<std::complex<float>>(numbers.begin(), numbers.end()), std::nullopt, x.place());
}

}  // namespace treadle::ops
