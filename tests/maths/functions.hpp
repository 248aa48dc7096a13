// Each maths function beside its reference and its bound.
#pragma once

#include <numbers>

#include "maths/ulp.hpp"

namespace functions {

using ulp::Exact;
inline constexpr Exact pi = std::numbers::pi_v<Exact>;

/// A function of one operand ignores the second.
struct Function {
  const char* name;
  td::Value<> (*traced)(const td::Value<>&, const td::Value<>&);
  Exact (*reference)(Exact, Exact);
  double bound;  ///< In ULP. 0 asks for the nearest float.
};
using Family = std::vector<Function>;

// The remainders are exact, so the reference stays accurate next to its zeros.
inline Exact exact_sinpi(Exact x) {
  const Exact rest = std::remainder(x, 1.0L);
  if (rest == 0) return std::copysign(0.0L, x);
  return std::sin(pi * rest) * (std::remainder(x, 2.0L) == rest ? 1 : -1);
}

inline Exact exact_cospi(Exact x) { return std::sin(pi * (0.5L - std::abs(std::remainder(x, 2.0L)))); }

// Newton's method: on erf near 0, and on the logarithm of erfc beyond.
inline Exact exact_erfinv(Exact x) {
  const Exact size = std::abs(x);
  if (!(size < 1)) return size == 1 ? x * INFINITY : NAN;
  Exact root = size < 0.5L ? size : std::sqrt(-std::log(1 - size));
  for (int step = 0; step < 6; ++step) {
    const Exact excess = size < 0.5L ? std::erf(root) - size : std::erfc(root) * std::log((1 - size) / std::erfc(root));
    root -= excess * std::sqrt(pi) / 2 * std::exp(root * root);
  }
  return std::copysign(root, x);
}

/// The exponent that ldexp is tried with.
inline int exponent_from(Exact y) { return std::isnan(y) ? 0 : static_cast<int>(std::clamp(y, -1e6L, 1e6L)); }

inline std::pair<Exact, int> exact_frexp(Exact x) {
  int exponent = 0;
  const Exact fraction = std::frexp(x, &exponent);
  return {fraction, std::isfinite(x) ? exponent : 0};
}

#define ROW(name, bound, traced, exact)                                                                   \
  Function {                                                                                              \
    name,                                                                                                 \
        []([[maybe_unused]] const td::Value<>& x, [[maybe_unused]] const td::Value<>& y) -> td::Value<> { \
          return traced;                                                                                  \
        },                                                                                                \
        []([[maybe_unused]] Exact x, [[maybe_unused]] Exact y) -> Exact { return exact; }, bound          \
  }
#define UNARY(name, bound) ROW(#name, bound, td::name(x), std::name(x))
#define BINARY(name, bound) ROW(#name, bound, td::name(x, y), std::name(x, y))

inline Family circular() {
  return {UNARY(sin, 4),
          UNARY(cos, 4),
          UNARY(tan, 4),
          ROW("sinpi", 4, td::sinpi(x), exact_sinpi(x)),
          ROW("cospi", 4, td::cospi(x), exact_cospi(x)),
          UNARY(asin, 4),
          UNARY(acos, 4),
          UNARY(atan, 4)};
}

inline Family exponential() {
  return {UNARY(exp, 4),   UNARY(exp2, 4),  UNARY(expm1, 4),
          UNARY(log, 4),   UNARY(log2, 4),  UNARY(log10, 4),
          UNARY(log1p, 4), UNARY(sinh, 4),  UNARY(cosh, 4),
          UNARY(tanh, 4),  UNARY(asinh, 4), UNARY(acosh, 4),
          UNARY(atanh, 4), UNARY(cbrt, 4),  ROW("rsqrt", 4, td::rsqrt(x), 1 / std::sqrt(x))};
}

inline Family special() {
  return {UNARY(erf, 4), UNARY(erfc, 6), ROW("erfinv", 5, td::erfinv(x), exact_erfinv(x)),
          ROW("gamma", 10, td::gamma(x), std::tgamma(x)), UNARY(lgamma, 8)};
}

inline Family binary() {
  return {BINARY(pow, 2),
          ROW("square", 2, td::pow(x, 2), x * x),
          ROW("power_of_ten", 2, td::pow(10, y), std::pow(10.0L, y)),
          BINARY(atan2, 4),
          BINARY(hypot, 4),
          BINARY(fmod, 0),
          BINARY(copysign, 0),
          UNARY(round, 0),
          ROW("signbit", 0, td::cast(td::signbit(x), x.type()), std::signbit(x) ? 1 : 0),
          ROW("ldexp", 0, td::ldexp(x, td::cast<std::int32_t>(y)), std::ldexp(x, exponent_from(y))),
          ROW("frexp", 0, td::frexp(x).fraction, exact_frexp(x).first),
          ROW("frexp_exponent", 0, td::cast(td::frexp(x).exponent, x.type()), exact_frexp(x).second)};
}

#undef ROW
#undef UNARY
#undef BINARY

template <class T>
struct Arguments {
  std::vector<T> x;
  std::vector<T> y;

  void add(Exact first, Exact second) {
    x.push_back(static_cast<T>(first));
    y.push_back(static_cast<T>(second));
  }
};

/// For each argument, the result of each function, from one kernel.
template <class T>
std::vector<T> evaluate(td::Stream& stream, const Family& family, const Arguments<T>& arguments) {
  const td::Kernel kernel("maths", [&](const td::In<T>& x, const td::In<T>& y, const td::Out<T>& results) {
    const auto i = td::global_index();
    for (unsigned k = 0; k < family.size(); ++k) results.store(i * family.size() + k, family[k].traced(x[i], y[i]));
  });
  const td::Buffer<T> results(stream.device(), arguments.x.size() * family.size());
  stream.launch(kernel, arguments.x.size(), stream.upload(arguments.x), stream.upload(arguments.y), results);
  return stream.download(results);
}

}  // namespace functions
