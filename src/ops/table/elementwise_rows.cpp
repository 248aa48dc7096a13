#include "ops/table/row.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::table {
namespace {

// The kernel language has functions of the same names, and the casts choose the ones for arrays.
#define TREADLE_ROW(name) {#name, static_cast<Unary>(name), "x"}
const Rows unary_rows(
    {.keeps_order = true},
    {TREADLE_ROW(negative),     TREADLE_ROW(positive), TREADLE_ROW(abs),         TREADLE_ROW(fabs),
     TREADLE_ROW(sign),         TREADLE_ROW(square),   TREADLE_ROW(reciprocal),  TREADLE_ROW(conj),
     TREADLE_ROW(angle),        TREADLE_ROW(sqrt),     TREADLE_ROW(cbrt),        TREADLE_ROW(exp),
     TREADLE_ROW(exp2),         TREADLE_ROW(expm1),    TREADLE_ROW(log),         TREADLE_ROW(log2),
     TREADLE_ROW(log10),        TREADLE_ROW(log1p),    TREADLE_ROW(sin),         TREADLE_ROW(cos),
     TREADLE_ROW(tan),          TREADLE_ROW(asin),     TREADLE_ROW(acos),        TREADLE_ROW(atan),
     TREADLE_ROW(sinh),         TREADLE_ROW(cosh),     TREADLE_ROW(tanh),        TREADLE_ROW(asinh),
     TREADLE_ROW(acosh),        TREADLE_ROW(atanh),    TREADLE_ROW(deg2rad),     TREADLE_ROW(rad2deg),
     TREADLE_ROW(floor),        TREADLE_ROW(ceil),     TREADLE_ROW(trunc),       TREADLE_ROW(rint),
     TREADLE_ROW(isnan),        TREADLE_ROW(isinf),    TREADLE_ROW(isfinite),    TREADLE_ROW(isposinf),
     TREADLE_ROW(isneginf),     TREADLE_ROW(signbit),  TREADLE_ROW(logical_not), TREADLE_ROW(bitwise_invert),
     TREADLE_ROW(bitwise_count)});
#undef TREADLE_ROW

#define TREADLE_ROW(name) {#name, static_cast<Binary>(name), "a, b"}
const Rows binary_rows({.keeps_order = true}, {TREADLE_ROW(add),
                                               TREADLE_ROW(subtract),
                                               TREADLE_ROW(multiply),
                                               TREADLE_ROW(divide),
                                               TREADLE_ROW(floor_divide),
                                               TREADLE_ROW(remainder),
                                               TREADLE_ROW(fmod),
                                               TREADLE_ROW(pow),
                                               TREADLE_ROW(gcd),
                                               TREADLE_ROW(lcm),
                                               TREADLE_ROW(atan2),
                                               TREADLE_ROW(hypot),
                                               TREADLE_ROW(logaddexp),
                                               TREADLE_ROW(logaddexp2),
                                               TREADLE_ROW(copysign),
                                               TREADLE_ROW(nextafter),
                                               TREADLE_ROW(heaviside),
                                               TREADLE_ROW(equal),
                                               TREADLE_ROW(not_equal),
                                               TREADLE_ROW(less),
                                               TREADLE_ROW(less_equal),
                                               TREADLE_ROW(greater),
                                               TREADLE_ROW(greater_equal),
                                               TREADLE_ROW(minimum),
                                               TREADLE_ROW(maximum),
                                               TREADLE_ROW(fmin),
                                               TREADLE_ROW(fmax),
                                               TREADLE_ROW(logical_and),
                                               TREADLE_ROW(logical_or),
                                               TREADLE_ROW(logical_xor),
                                               TREADLE_ROW(bitwise_and),
                                               TREADLE_ROW(bitwise_or),
                                               TREADLE_ROW(bitwise_xor),
                                               TREADLE_ROW(bitwise_left_shift),
                                               TREADLE_ROW(bitwise_right_shift),
                                               TREADLE_ROW(ldexp)});
#undef TREADLE_ROW

const Rows choice_rows({.keeps_order = true, .stays_array = true}, {
                                                                       {"astype", astype, "x, type"},
                                                                       {"where", where, "condition, chosen, otherwise"},
                                                                   });

const Rows other_elementwise_rows(
    {.keeps_order = true},
    {
        {"round", [](const Array& x, std::int64_t decimals) { return round(x, decimals); }, "x, decimals"},
        {"clip", clip, "x, low, high"},
        {"nan_to_num", nan_to_num, "x, nan, posinf, neginf"},
        {"isclose", isclose, "a, b, rtol=1e-05, atol=1e-08, equal_nan=False",
         "Whether a == b or abs(a - b) <= atol + rtol * abs(b)."},
    });

const Rows question_rows = {
    {"promote_types", promote_types, "a, b"},
    {"can_cast", can_cast, "from, to"},
    {"result_type", [](std::span<const Array> arrays) { return result_type(arrays); }, "arrays"},
    {"allclose", allclose, "a, b, rtol, atol, equal_nan"},
    {"array_equal", array_equal, "a, b, equal_nan"},
};

}  // namespace
}  // namespace treadle::table
