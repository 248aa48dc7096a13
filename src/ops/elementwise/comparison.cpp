#include "ops/elementwise/ufunc.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle {
namespace ops {
namespace {

/// A comparison that is exact for integers of any two types.
class Comparison {
 public:
  using Test = Value<bool> (*)(Real, Real);

  Comparison(const char* name, Test test, Callable complex)
      : promoting_(
            name, Takes::All, [test](Real a, Real b) { return test(as_number(a), as_number(b)); }, std::move(complex)),
        mixed_(name, [test](Real a, Real b) {
          const Value<bool> has_negative = a < 0 || b < 0;
          return select(has_negative, test(as_number(b < 0), as_number(a < 0)),
                        test(cast(a, DType::U64), cast(b, DType::U64)));
        }) {}

  Array operator()(const Array& a, const Array& b) const {
    const ItemType first = a.dtype();
    const ItemType second = b.dtype();
    if (kind_of(first) != Kind::Integer || kind_of(second) != Kind::Integer) return promoting_(a, b);
    const bool has_common_type = a.is_weak() || b.is_weak() ? !overflows(a, second) && !overflows(b, first)
                                                            : !is_inexact(promote_types(first, second));
    if (has_common_type) return promoting_(a, b);
    if (is_signed(first.part) && is_signed(second.part)) return promoting_(astype(a, int64), astype(b, int64));
    return mixed_(a, b);
  }

 private:
  static Value<> as_number(Real x) { return x.type() == DType::Bool ? cast(x, DType::U32) : x; }

  Ufunc promoting_;
  Formula mixed_;  ///< For two integers of which at most one is signed.
};

Value<> lesser(Real a, Real b) { return a.type() == DType::Bool ? a & b : minimum(a, b); }
Value<> greater_of(Real a, Real b) { return a.type() == DType::Bool ? a | b : maximum(a, b); }

Value<bool> is_endless(Real x, bool negative) {
  return is_float(x.type()) ? isinf(x) && signbit(x) == negative : Value<bool>(false);
}

}  // namespace
}  // namespace ops

using ops::complex_less;
using ops::has_nan;
using ops::on_complex;
using ops::Pair;
using ops::Real;

#define TREADLE_COMPARISON(name, symbol, of_complex)                                                              \
  Array name(const Array& a, const Array& b) {                                                                    \
    static const ops::Comparison comparison(                                                                      \
        #name, [](Real x, Real y) { return x symbol y; }, on_complex([](Pair x, Pair y) { return of_complex; })); \
    return comparison(a, b);                                                                                      \
  }
TREADLE_COMPARISON(equal, ==, x == y)
TREADLE_COMPARISON(not_equal, !=, x != y)
TREADLE_COMPARISON(less, <, complex_less(x, y))
TREADLE_COMPARISON(less_equal, <=, complex_less(x, y) || x == y)
TREADLE_COMPARISON(greater, >, complex_less(y, x))
TREADLE_COMPARISON(greater_equal, >=, complex_less(y, x) || x == y)
#undef TREADLE_COMPARISON

TREADLE_UNARY_UFUNC(isnan, All, [](Real x) { return isnan(x); }, on_complex(&has_nan))
TREADLE_UNARY_UFUNC(
    isinf, All, [](Real x) { return isinf(x); }, on_complex([](Pair z) { return isinf(z.real) || isinf(z.imag); }))
TREADLE_UNARY_UFUNC(
    isfinite, All, [](Real x) { return isfinite(x); },
    on_complex([](Pair z) { return isfinite(z.real) && isfinite(z.imag); }))
TREADLE_UNARY_UFUNC(isposinf, All, [](Real x) { return ops::is_endless(x, false); })
TREADLE_UNARY_UFUNC(isneginf, All, [](Real x) { return ops::is_endless(x, true); })
TREADLE_UNARY_UFUNC(signbit, BoolsAsInt8, [](Real x) { return is_float(x.type()) ? signbit(x) : x < 0; })

TREADLE_BINARY_UFUNC(minimum, All, &ops::lesser,
                     on_complex([](Pair x, Pair y) { return select(has_nan(x) || complex_less(x, y), x, y); }))
TREADLE_BINARY_UFUNC(maximum, All, &ops::greater_of,
                     on_complex([](Pair x, Pair y) { return select(has_nan(x) || complex_less(y, x), x, y); }))
TREADLE_BINARY_UFUNC(
    fmin, All, [](Real x, Real y) { return select(isnan(x), y, select(isnan(y), x, ops::lesser(x, y))); },
    on_complex([](Pair x, Pair y) { return select(has_nan(y) || complex_less(x, y), x, y); }))
TREADLE_BINARY_UFUNC(
    fmax, All, [](Real x, Real y) { return select(isnan(x), y, select(isnan(y), x, ops::greater_of(x, y))); },
    on_complex([](Pair x, Pair y) { return select(has_nan(y) || complex_less(y, x), x, y); }))

Array logical_not(const Array& x) { return bitwise_invert(astype(x, bool_)); }

#define TREADLE_LOGICAL(name, symbol)                                               \
  Array name(const Array& a, const Array& b) {                                      \
    static const Formula formula(#name, [](Real x, Real y) { return x symbol y; }); \
    return formula(astype(a, bool_), astype(b, bool_));                             \
  }
TREADLE_LOGICAL(logical_and, &)
TREADLE_LOGICAL(logical_or, |)
TREADLE_LOGICAL(logical_xor, ^)
#undef TREADLE_LOGICAL

}  // namespace treadle
