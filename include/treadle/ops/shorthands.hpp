// NumPy's short forms of other functions. They are as lazy as those, unless they say that they wait.
#pragma once

#include <numbers>

#include "treadle/array/reference.hpp"
#include "treadle/ops/axes.hpp"

namespace treadle {

/// max() less min(), in one pass.
Array ptp(const Array& x, const Axes& axes = {}, bool keepdims = false);
/// sin(pi x) / (pi x), and 1 at 0.
Array sinc(const Array& x);
/// Adds whole periods, so that no step along the axis exceeds half of one, or `discontinuity` if that is more.
Array unwrap(const Array& x, std::optional<double> discontinuity = {}, std::int64_t axis = -1,
             const Array& period = 2 * std::numbers::pi);
/// The index of each item's bin, between edges that rise or fall. It waits to learn which they do.
Array digitize(const Array& x, const Array& edges, bool right = false);
/// diff() of the flattened array, between items of its own kind that go at the two ends.
Array ediff1d(const Array& x, const std::optional<Array>& to_end = {}, const std::optional<Array>& to_begin = {});

/// pow() in the default float.
Array float_power(const Array& a, const Array& b);
/// The fractional and the whole part, both with the sign of x.
std::pair<Array, Array> modf(const Array& x);
/// A fraction from 1/2 to below 1 in size, and an int32 exponent.
std::pair<Array, Array> frexp(const Array& x);
/// The step to the next float away from 0.
Array spacing(const Array& x);
/// The real parts if no imaginary part reaches `tolerance`, which counts epsilons if it is over 1. It waits to learn.
ArrayRef real_if_close(const ArrayRef& x, double tolerance = 100);
/// sort() along the last axis, as complex numbers.
Array sort_complex(const Array& x);

/// vecdot() of the flattened arrays.
Array vdot(const Array& a, const Array& b);
/// matmul() of matrices and vectors, whose other axes broadcast. vecmat() conjugates its vectors.
Array matvec(const Array& matrices, const Array& vectors);
Array vecmat(const Array& vectors, const Array& matrices);

namespace linalg {

/// The product of two or more matrices, in the order that needs the least arithmetic. The ends may be vectors.
Array multi_dot(const std::vector<Array>& matrices);
/// The inverse for tensordot() over `count` axes.
Array tensorinv(const Array& x, std::int64_t count = 2);
/// The x for which tensordot(a, x, x.ndim) is b, once the given axes of `a` are moved to its end.
Array tensorsolve(const Array& a, const Array& b, const std::optional<Shape>& axes = {});

}  // namespace linalg
}  // namespace treadle
