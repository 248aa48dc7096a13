#include <cmath>

#include "base/text.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/signal.hpp"

namespace treadle::signal {
namespace {

/// The integral of the frequency from time 0.
Array swept_cycles(const Array& t, double f0, double t1, double f1, std::string_view method, bool vertex_zero) {
  if (t1 == 0) throw ArgumentError("chirp: t1 must not be 0");
  if (method == "linear" || method == "lin" || method == "li") return (f0 + (f1 - f0) / (2 * t1) * t) * t;
  if (method == "quadratic" || method == "quad" || method == "q") {
    const double bend = (f1 - f0) / (t1 * t1);
    return vertex_zero ? (f0 + bend / 3 * t * t) * t : (f0 + bend * (t1 - t / 3) * t) * t;
  }
  if (method == "logarithmic" || method == "log" || method == "lo") {
    if (f0 * f1 <= 0) throw ArgumentError("chirp: for a logarithmic one, f0 and f1 must have one sign and not be 0");
    const double growth = std::log(f1 / f0) / t1;
    return f0 == f1 ? f0 * t : f0 / growth * expm1(growth * t);
  }
  if (method != "hyperbolic" && method != "hyp")
    throw ArgumentError(
        concat("chirp: the method is linear, quadratic, logarithmic or hyperbolic, not '", method, "'"));
  if (f0 == 0 || f1 == 0) throw ArgumentError("chirp: for a hyperbolic one, f0 and f1 must not be 0");
  if (f0 == f1) return f0 * t;
  const double pole = f1 * t1 / (f1 - f0);
  return -pole * f0 * log(abs(1 - t / pole));
}

}  // namespace

Array chirp(const Array& t, double f0, double t1, double f1, std::string_view method, double phase, bool vertex_zero,
            bool is_complex) {
  static const Formula cosine("chirp", [](const Value<>& cycles) { return cospi(2 * cycles); });
  static const Formula phasor("chirp",
                              [](const Value<>& cycles) { return Tuple{cospi(2 * cycles), sinpi(2 * cycles)}; });
  if (t.dtype().is_complex) throw TypeError("chirp: the times must be real");
  const Array cycles =
      swept_cycles(astype(t, t.place().default_float()), f0, t1, f1, method, vertex_zero) + phase / 360;
  return is_complex ? phasor(cycles) : cosine(cycles);
}

}  // namespace treadle::signal
