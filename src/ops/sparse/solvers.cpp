// Krylov methods. Their scalars stay on the device, so that the host waits once for many iterations.
#include <cmath>
#include <utility>

#include "algorithms/linalg/teams/packing.hpp"
#include "algorithms/sparse/gram_schmidt.hpp"
#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/scaling.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/random.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"
#include "treadle/ops/sparse.hpp"

namespace treadle::sparse {
namespace {

using linalg::vector_norm;

void require_working_vector(std::string_view caller, const Array& x) {
  if (x.ndim() != 1) throw ArgumentError(concat(caller, ": takes a vector, not the shape ", shape_text(x.shape())));
  if (x.dtype() != linalg::decomposed_type(x))
    throw TypeError(concat(caller, ": works in f32, f64 or complex numbers, not ", x.dtype().name()));
}

std::int64_t positive_or(std::string_view caller, std::string_view name, std::optional<std::int64_t> given,
                         std::int64_t otherwise) {
  if (given && *given < 1) throw ArgumentError(concat(caller, ": ", name, " must be positive, not ", *given));
  return given.value_or(otherwise);
}

/// A system whose right side is scaled to about 1, so that squares of residuals stay in range.
struct ScaledSystem {
  ScaledSystem(std::string_view caller, const Operator& a, const Array& given, const SolverOptions& options)
      : most_iterations(positive_or(caller, "maxiter", options.most_iterations, 10 * given.size() + 1)) {
    require_working_vector(caller, given);
    if (options.rtol < 0 || options.atol < 0 || std::isnan(options.rtol + options.atol))
      throw ArgumentError(concat(caller, ": rtol and atol must not be negative"));
    if (options.start && options.start->shape() != given.shape())
      throw ArgumentError(concat(caller, ": x0 has the shape ", shape_text(options.start->shape()), ", and b ",
                                 shape_text(given.shape())));
    exponent = squeeze(linalg::greatest_exponent(given, 0));
    b = linalg::scaled_down(given, exponent);
    const Array size = vector_norm(b);
    tolerance = maximum(size * options.rtol, linalg::scaled_down(full_like(size, options.atol), exponent));
    x = options.start ? where(size == 0, 0, linalg::scaled_down(astype(*options.start, b.dtype()), exponent))
                      : zeros_like(b);
    residual = options.start ? b - a(x) : b;
  }

  Solution solution(bool has_converged) const {
    return {linalg::Scaled{x, exponent}.value(), has_converged ? 0 : most_iterations};
  }

  std::int64_t most_iterations;
  Array exponent;
  Array b;
  Array tolerance;
  Array x;
  Array residual;
};

/// Orthonormal rows that span a Krylov space, and the Hessenberg matrix of Arnoldi's relation.
struct KrylovBasis {
  KrylovBasis(const Array& like, std::int64_t size)
      : vectors(zeros({size + 1, like.size()}, like.dtype(), like.place())),
        hessenberg(zeros({size + 1, size}, like.dtype(), like.place())) {}

  /// Makes `w` row `k`, as extend_basis() does, and stores its coefficients in column `k` - 1 if `is_recorded`.
  void set_row(std::int64_t k, const Array& w, bool is_recorded) {
    const auto work = [=, length = w.size(), size = hessenberg.shape()[1], is_complex = w.dtype().is_complex](
                          Stream& stream, const StageData& data) {
      using linalg::Matrices;
      const Matrices rows =
          Matrices::row_major(data.outputs[0], size + 1, length, is_complex).block(0, 0, k + 1, length);
      const Matrices columns = Matrices::row_major(data.outputs[1], size + 1, size, is_complex).transposed();
      extend_basis(stream, rows, Matrices::row_major(data.inputs[0], 1, length, is_complex),
                   is_recorded ? columns.block(k - 1, 0, 1, k + 1) : linalg::packed_like(stream, rows, 1, k + 1));
    };
    // Once `w` is computed nothing else refers to the basis, which can then be overwritten.
    eval(w);
    Stage stage = {.name = "gram_schmidt",
                   .outputs = {{vectors.shape(), w.dtype()}, {hessenberg.shape(), w.dtype()}},
                   .work = work,
                   .overwrites_input = 2,
                   .passes = 4};
    stage.inputs = {std::exchange(vectors, {}), std::exchange(hessenberg, {}), w};
    const std::vector<Array> made = run_stage(std::move(stage));
    eval(made);
    vectors = made[0];
    hessenberg = made[1];
  }

  void extend(const Operator& a, std::int64_t k) {
    const Array image = astype(a(vectors[k]), vectors.dtype());
    set_row(k + 1, image, true);
  }

  Array vectors;
  Array hessenberg;
};

/// What is least for the eigenvalues that are wanted most.
Array priority_of(const Array& values, std::string_view which) {
  if (which == "LM" || which == "SM") return which == "LM" ? -abs(values) : abs(values);
  return which == "LA" ? -values : values;
}

/// Extends the basis to its full size from row `first`. Where it meets an invariant subspace, it goes on from a random
/// vector.
void fill_basis(KrylovBasis& basis, const Operator& a, std::int64_t first, random::Generator& generator) {
  const std::int64_t size = basis.hessenberg.shape()[1];
  while (first < size) {
    for (std::int64_t k = first; k < size; ++k) basis.extend(a, k);
    const Array is_lost = treadle::diagonal(basis.hessenberg, -1)[Slice{first}] == 0;
    first += 1 + where(any(is_lost), argmax(is_lost), size).item<std::int64_t>();
    if (first >= size) return;
    const Array noise = generator.standard_normal({basis.vectors.shape()[1]}, basis.vectors.dtype().part);
    basis.set_row(first, astype(noise, basis.vectors.dtype()), false);
  }
}

}  // namespace

// Once the residual is small enough the steps have no length, so it does no harm to run past that.
Solution cg(const Operator& a, const Array& b, const SolverOptions& options) {
  constexpr std::int64_t longest_run = 64;
  ScaledSystem system("cg", a, b, options);
  Array& x = system.x;
  Array& r = system.residual;
  const Array limit = square(system.tolerance);
  Array squares = real(vecdot(r, r));
  Array direction = zeros_like(r);
  Array last_weight = ones_like(squares);
  eval(x, r, limit, squares, direction, last_weight);
  const std::optional<Device> device = r.location();
  const bool waits_freely = !device || device->properties().kind == DeviceKind::Cpu;
  for (std::int64_t k = 0, next_look = 0; k < system.most_iterations; ++k) {
    const Array is_done = squares <= limit;
    if (k == next_look || k + 1 == system.most_iterations) {
      if ((is_done | !isfinite(squares)).item<bool>()) return system.solution(is_done.item<bool>());
      next_look += waits_freely ? 1 : std::clamp<std::int64_t>(k / 2, 4, longest_run);
    }
    const Array z = options.preconditioner ? options.preconditioner(r) : r;
    const Array weight = options.preconditioner ? real(vecdot(r, z)) : squares;
    direction = z + where(is_done, 0, weight / last_weight) * direction;
    const Array image = a(direction);
    const Array step = where(is_done, 0, weight / real(vecdot(direction, image)));
    x = x + step * direction;
    r = r - step * image;
    last_weight = weight;
    squares = real(vecdot(r, r));
    eval(x, r, squares, last_weight);
  }
  return system.solution(false);
}

// A cycle always builds its whole basis, and then uses as much of it as reaches the tolerance.
Solution gmres(const Operator& a, const Array& b, const SolverOptions& options, std::int64_t restart) {
  ScaledSystem system("gmres", a, b, options);
  const std::int64_t size = std::min(positive_or("gmres", "restart", restart, 0), b.size());
  const auto preconditioned = [&](const Array& v) { return options.preconditioner ? options.preconditioner(v) : v; };
  KrylovBasis basis(system.b, size);
  for (std::int64_t cycle = 0;; ++cycle) {
    const Array norm = vector_norm(system.residual);
    const Array is_done = norm <= system.tolerance;
    if (cycle == system.most_iterations || (is_done | !isfinite(norm)).item<bool>())
      return system.solution(is_done.item<bool>());
    basis.vectors.set({0}, system.residual / norm);
    for (std::int64_t k = 0; k < size; ++k) basis.extend([&](const Array& v) { return a(preconditioned(v)); }, k);
    const auto [q, r] = linalg::qr(basis.hessenberg, "complete");
    const Array target = conj(q[0]) * norm;
    const Array left_over = sqrt(cumsum(square(abs(flip(target[Slice{1}])))));
    const Array independent = count_nonzero(cumsum(!(abs(treadle::diagonal(r)) > 0)) == 0);
    const Slice used = {0, minimum(count_nonzero(left_over > system.tolerance) + 1, independent).item<std::int64_t>()};
    if (used.stop == 0) return system.solution(false);
    const Array weights = linalg::solve_triangular(r.at({used, used}), target[used]);
    system.x = system.x + preconditioned(treadle::matmul(weights, basis.vectors[used]));
    system.residual = system.b - a(system.x);
  }
}

// The projected matrix is read from its lower triangle. That has none of the rounding errors that reorthogonalisation
// records above the diagonal, which would keep the estimates of the residuals from falling.
std::pair<Array, Array> eigsh(const Operator& a, const Array& start, std::int64_t count, const EigenOptions& options) {
  require_working_vector("eigsh", start);
  const std::int64_t side = start.size();
  const std::string& which = options.which;
  if (which != "LM" && which != "SM" && which != "LA" && which != "SA")
    throw ArgumentError(concat("eigsh: which is 'LM', 'SM', 'LA' or 'SA', not '", which, "'"));
  if (count < 1 || count >= side) throw ArgumentError(concat("eigsh: k must be from 1 to ", side - 1, ", not ", count));
  const std::int64_t size = std::min(options.basis_size.value_or(std::max<std::int64_t>(2 * count + 1, 20)), side);
  if (size <= count) throw ArgumentError(concat("eigsh: ncv must be more than k, which is ", count));
  const std::int64_t restarts = positive_or("eigsh", "maxiter", options.most_restarts, 10 * side);
  const std::int64_t kept = count + (size - count) / 2;
  const double epsilon = start.dtype().part == DType::F32 ? 0x1p-24 : 0x1p-53;
  if (!any(start).item<bool>()) throw ArgumentError("eigsh: v0 is all zeros");
  random::Generator generator(1, start.place());
  KrylovBasis basis(start, size);
  basis.vectors.set({0}, start / vector_norm(start));
  for (std::int64_t restart = 0; restart < restarts; ++restart) {
    fill_basis(basis, a, restart == 0 ? 0 : kept, generator);
    const auto [values, rotation] = linalg::eigh(real(basis.hessenberg[Slice{0, size}]));
    const Array couplings = rotation[-1] * real(basis.hessenberg.at({-1, -1}));
    const Array has_converged = abs(couplings) <= maximum(abs(values) * options.tolerance, max(abs(values)) * epsilon);
    const Array order = argsort(priority_of(values, which));
    const bool is_done = all(take(has_converged, order[Slice{0, count}])).item<bool>();
    if (is_done && !options.with_vectors)
      return {take(values, flip(order[Slice{0, count}])), zeros({side, 0}, start.dtype(), start.place())};
    const Array chosen = sort(order[Slice{0, is_done ? count : kept}]);
    const Array ritz_vectors =
        treadle::matmul(take(matrix_transpose(rotation), chosen, 0), basis.vectors[Slice{0, size}]);
    if (is_done) return {take(values, chosen), matrix_transpose(ritz_vectors)};
    basis.vectors.set({Slice{0, kept + 1}}, concatenate({ritz_vectors, basis.vectors[Slice{size}]}));
    basis.hessenberg = zeros_like(basis.hessenberg);
    basis.hessenberg.set({Slice{0, kept}, Slice{0, kept}}, diag(take(values, chosen)));
    basis.hessenberg.set({kept, Slice{0, kept}}, take(couplings, chosen));
  }
  throw linalg::LinAlgError(concat("eigsh: the eigenvalues did not converge in ", restarts, " restarts"));
}

}  // namespace treadle::sparse
