// The decompositions that LAPACK does.
#include <climits>
#include <cmath>

#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
#include "vendor/lapack.hpp"

namespace treadle::linalg {
namespace {

using vendor::HostMatrix;
using vendor::Numbers;

/// One result for each matrix: a vector or a matrix.
struct HostResult {
  Shape sides;
  bool is_complex = false;
};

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

Array upload_result(const Array& x, const HostResult& result, const std::vector<double>& numbers) {
  const auto upload = [&](const auto& items) {
    return Array::from_host(std::as_bytes(std::span(items)), {x.dtype().part, result.is_complex},
                            batch_of(x, {result.sides.rbegin(), result.sides.rend()}), x.place());
  };
  const Array stored =
      x.dtype().part == DType::F64 ? upload(numbers) : upload(std::vector<float>(numbers.begin(), numbers.end()));
  return result.sides.size() == 2 ? matrix_transpose(stored) : stored;
}

/// Does `work` on each matrix. A matrix with no items has identities as its results.
std::vector<Array> decompose(std::string_view caller, const Array& given, const std::vector<HostResult>& results,
                             const std::function<bool(const HostMatrix&, const std::vector<Numbers>&)>& work) {
  const Array x = astype(given, decomposed_type(given));
  if (x.size() == 0) {
    return map_list(results, [&](const HostResult& result) {
      const ItemType type(x.dtype().part, result.is_complex);
      if (result.sides.size() == 1) return zeros(batch_of(x, result.sides), type, x.place());
      return broadcast_to(eye(result.sides[0], result.sides[1], 0, type, x.place()), batch_of(x, result.sides));
    });
  }
  vendor::require_lapack(caller);
  if (rows_of(x) * columns_of(x) > INT_MAX / 4)
    throw UnsupportedError(
        concat(caller, ": the shape ", shape_text(x.shape()), " is too large for LAPACK's 32-bit integers"));
  const std::optional<Device>& device = x.place().device();
  if (!device || device->properties().kind != DeviceKind::Cpu)
    note_fallback(concat(caller, " runs in LAPACK on the host"));

  std::vector<double> items = download_columns(x);
  const auto count = static_cast<std::size_t>(x.size() / rows_of(x) / columns_of(x));
  auto outputs = map_list(results, [&](const HostResult& result) {
    return std::vector<double>(lazy::size_of_shape(caller, batch_of(x, result.sides)) * (result.is_complex ? 2 : 1));
  });
  for (std::size_t k = 0; k < count; ++k) {
    const auto share = [&](Numbers all) { return all.subspan(k * (all.size() / count), all.size() / count); };
    std::vector<Numbers> shares(outputs.size());
    std::ranges::transform(outputs, shares.begin(), share);
    const HostMatrix matrix = {share(items), static_cast<int>(rows_of(x)), static_cast<int>(columns_of(x)),
                               x.dtype().is_complex};
    // LAPACK may print, or never return, if it is given these.
    if (!std::ranges::all_of(matrix.items, [](double number) { return std::isfinite(number); }))
      throw LinAlgError(concat(caller, ": a matrix holds infinity or NaN"));
    if (!work(matrix, shares)) throw LinAlgError(concat(caller, ": the iteration did not converge"));
  }
  return make_list(results.size(), [&](unsigned k) { return upload_result(x, results[k], outputs[k]); });
}

std::vector<Array> hermitian_eigen(std::string_view caller, const Array& x, bool upper, bool with_vectors) {
  require_square(caller, x);
  const std::int64_t n = rows_of(x);
  return decompose(caller, tril(upper ? adjoint(x) : x), {{{n}}, {{n, with_vectors ? n : 0}, x.dtype().is_complex}},
                   [](const HostMatrix& a, const auto& out) { return vendor::host_eigh(a, out[0], out[1]); });
}

std::vector<Array> general_eigen(std::string_view caller, const Array& x, bool with_vectors) {
  require_square(caller, x);
  const std::int64_t n = rows_of(x);
  return decompose(caller, x, {{{n}, true}, {{n, with_vectors ? n : 0}, true}},
                   [](const HostMatrix& a, const auto& out) { return vendor::host_eig(a, out[0], out[1]); });
}

}  // namespace

std::pair<Array, Array> qr(const Array& x, std::string_view mode) {
  require_matrices("qr", x);
  if (mode != "reduced" && mode != "complete" && mode != "r")
    throw ArgumentError(concat("qr: mode is 'reduced', 'complete' or 'r', not '", mode, "'"));
  const std::int64_t inner = mode == "complete" ? rows_of(x) : std::min(rows_of(x), columns_of(x));
  const bool is_complex = x.dtype().is_complex;
  const auto results =
      decompose("qr", x, {{{rows_of(x), mode == "r" ? 0 : inner}, is_complex}, {{inner, columns_of(x)}, is_complex}},
                [](const HostMatrix& a, const auto& out) { return vendor::host_qr(a, out[0], out[1]); });
  return {results[0], triu(results[1])};
}

Svd svd(const Array& x, bool full_matrices) {
  require_matrices("svd", x);
  const std::int64_t rows = rows_of(x);
  const std::int64_t columns = columns_of(x);
  const std::int64_t least = std::min(rows, columns);
  const bool is_complex = x.dtype().is_complex;
  const auto results =
      decompose("svd", x,
                {{{rows, full_matrices ? rows : least}, is_complex},
                 {{least}},
                 {{full_matrices ? columns : least, columns}, is_complex}},
                [](const HostMatrix& a, const auto& out) { return vendor::host_svd(a, out[1], out[0], out[2]); });
  return {results[0], results[1], results[2]};
}

Array svdvals(const Array& x) {
  require_matrices("svdvals", x);
  return decompose("svdvals", x, {{{std::min(rows_of(x), columns_of(x))}}},
                   [](const HostMatrix& a, const auto& out) { return vendor::host_svd(a, out[0], {}, {}); })[0];
}

std::pair<Array, Array> eigh(const Array& x, bool upper) {
  const std::vector<Array> results = hermitian_eigen("eigh", x, upper, true);
  return {results[0], results[1]};
}

Array eigvalsh(const Array& x, bool upper) { return hermitian_eigen("eigvalsh", x, upper, false)[0]; }

std::pair<Array, Array> eig(const Array& x) {
  const std::vector<Array> results = general_eigen("eig", x, true);
  return {results[0], results[1]};
}

Array eigvals(const Array& x) { return general_eigen("eigvals", x, false)[0]; }

}  // namespace treadle::linalg
