// Eigenvalues of general matrices, which LAPACK finds on the host.
#include <climits>
#include <cmath>

#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
#include "vendor/lapack.hpp"

namespace treadle::linalg {
namespace {

/// The items by columns. They are widened on the host, since the device may lack f64.
std::vector<double> download_columns(const Array& x) {
  const auto read = [&]<class Real>(std::vector<Real> numbers) {
    numbers.resize(x.size() * x.dtype().parts());
    matrix_transpose(x).read(std::as_writable_bytes(std::span(numbers)));
    return numbers;
  };
  if (x.dtype().part == DType::F64) return read(std::vector<double>());
  const std::vector<float> narrow = read(std::vector<float>());
  return {narrow.begin(), narrow.end()};
}

Array upload_complex(const Array& x, const Shape& sides, const std::vector<double>& numbers) {
  const auto upload = [&](const auto& items) {
    return Array::from_host(std::as_bytes(std::span(items)), {x.dtype().part, true}, batch_of(x, sides), x.place());
  };
  return x.dtype().part == DType::F64 ? upload(numbers) : upload(std::vector<float>(numbers.begin(), numbers.end()));
}

std::pair<Array, Array> general_eigen(std::string_view caller, const Array& given, bool with_vectors) {
  require_square(caller, given);
  const Array x = astype(given, decomposed_type(given));
  const std::int64_t side = rows_of(x);
  if (x.size() != 0) {
    vendor::require_lapack(caller);
    if (side * side > INT_MAX / 4)
      throw UnsupportedError(
          concat(caller, ": the shape ", shape_text(x.shape()), " is too large for LAPACK's 32-bit integers"));
    const std::optional<Device>& device = x.place().device();
    if (!device || device->properties().kind != DeviceKind::Cpu)
      note_fallback(concat(caller, " runs in LAPACK on the host"));
  }
  std::vector<double> items = download_columns(x);
  // LAPACK may print, or never return, if it is given these.
  if (!std::ranges::all_of(items, [](double number) { return std::isfinite(number); }))
    throw LinAlgError(concat(caller, ": a matrix holds infinity or NaN"));
  const std::size_t count = side == 0 ? 0 : x.size() / side / side;
  std::vector<double> values(2 * count * side);
  std::vector<double> vectors(with_vectors ? 2 * x.size() : 0);
  for (std::size_t k = 0; k < count; ++k) {
    const auto share = [&](vendor::Numbers all) { return all.subspan(k * (all.size() / count), all.size() / count); };
    const vendor::HostMatrix matrix = {share(items), static_cast<int>(side), static_cast<int>(side),
                                       x.dtype().is_complex};
    if (!vendor::host_eig(matrix, share(values), share(vectors)))
      throw LinAlgError(concat(caller, ": the iteration did not converge"));
  }
  return {upload_complex(x, {side}, values),
          matrix_transpose(upload_complex(x, {with_vectors ? side : 0, side}, vectors))};
}

}  // namespace

std::pair<Array, Array> eig(const Array& x) { return general_eigen("eig", x, true); }

Array eigvals(const Array& x) { return general_eigen("eigvals", x, false).first; }

}  // namespace treadle::linalg
