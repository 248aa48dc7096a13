// Products and solves that only rearrange their operands.
#include <limits>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/linalg.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/shorthands.hpp"
#include "treadle/ops/views.hpp"

namespace treadle {
namespace {

void require_matrices_and_vectors(std::string_view caller, const Array& matrices, const Array& vectors) {
  if (matrices.ndim() >= 2 && vectors.ndim() >= 1) return;
  throw ArgumentError(concat(caller, ": takes matrices and vectors, not the shapes ", shape_text(matrices.shape()),
                             " and ", shape_text(vectors.shape())));
}

/// The cheapest way to multiply each run of matrices, by dynamic programming.
class MatrixChain {
 public:
  explicit MatrixChain(std::vector<Array> matrices)
      : matrices_(std::move(matrices)), best_(matrices_.size() * matrices_.size()) {
    const auto side = [&](std::size_t k, std::size_t axis) { return static_cast<double>(matrices_[k].shape()[axis]); };
    for (std::size_t last = 1; last < matrices_.size(); ++last) {
      for (std::size_t first = last; first-- > 0;) {
        best(first, last).first = std::numeric_limits<double>::infinity();
        for (std::size_t cut = first; cut < last; ++cut) {
          const double own = side(first, 0) * side(cut, 1) * side(last, 1);
          best(first, last) =
              std::min(best(first, last), {best(first, cut).first + best(cut + 1, last).first + own, cut});
        }
      }
    }
  }

  Array product(std::size_t first, std::size_t last) {
    if (first == last) return matrices_[first];
    const std::size_t cut = best(first, last).second;
    return matmul(product(first, cut), product(cut + 1, last));
  }

 private:
  /// The multiplications, and the last matrix of the left factor.
  using Choice = std::pair<double, std::size_t>;
  Choice& best(std::size_t first, std::size_t last) { return best_[first * matrices_.size() + last]; }

  std::vector<Array> matrices_;
  std::vector<Choice> best_;
};

/// The matrix whose rows run over the first `count` axes. It must be square.
Array as_square(std::string_view caller, const Array& x, std::size_t count) {
  const std::int64_t side = ArrayLayout::row_major(sublist(x.shape(), 0, std::min(count, x.ndim()))).size();
  if (count > x.ndim() || ArrayLayout::row_major(sublist(x.shape(), count)).size() != side) {
    throw linalg::LinAlgError(
        concat(caller, ": the shape ", shape_text(x.shape()), " is not square after ", count, " axes"));
  }
  return reshape(x, {side, side});
}

}  // namespace

Array vdot(const Array& a, const Array& b) { return vecdot(ravel(a), ravel(b)); }

Array matvec(const Array& matrices, const Array& vectors) {
  require_matrices_and_vectors("matvec", matrices, vectors);
  return squeeze(matmul(matrices, expand_dims(vectors, -1)), -1);
}

Array vecmat(const Array& vectors, const Array& matrices) {
  require_matrices_and_vectors("vecmat", matrices, vectors);
  return squeeze(matmul(expand_dims(vectors.dtype().is_complex ? conj(vectors) : vectors, -2), matrices), -2);
}

Array linalg::multi_dot(const std::vector<Array>& matrices) {
  if (matrices.size() < 2) throw ArgumentError("multi_dot: takes at least two arrays");
  if (matrices.size() == 2) return dot(matrices[0], matrices[1]);
  std::vector<Array> chain = matrices;
  Shape added;
  if (chain.front().ndim() == 1) chain.front() = expand_dims(chain.front(), added.emplace_back(0));
  if (chain.back().ndim() == 1) chain.back() = expand_dims(chain.back(), added.emplace_back(1));
  for (const Array& x : chain) {
    if (x.ndim() != 2) throw LinAlgError(concat("multi_dot: takes matrices, not the shape ", shape_text(x.shape())));
  }
  return squeeze(MatrixChain(chain).product(0, chain.size() - 1), added);
}

Array linalg::tensorinv(const Array& x, std::int64_t count) {
  if (count < 1) throw ArgumentError(concat("tensorinv: ind must be positive, not ", count));
  const Array inverse = inv(as_square("tensorinv", x, count));
  return reshape(inverse, joined(sublist(x.shape(), count), sublist(x.shape(), 0, count)));
}

Array linalg::tensorsolve(const Array& a, const Array& b, const std::optional<Shape>& axes) {
  Array moved = a;
  if (axes) moved = moveaxis(a, *axes, make_list(axes->size(), [&](std::int64_t k) { return k - std::ssize(*axes); }));
  const Array solution = solve(as_square("tensorsolve", moved, b.ndim()), ravel(b));
  return reshape(solution, sublist(moved.shape(), b.ndim()));
}

}  // namespace treadle
