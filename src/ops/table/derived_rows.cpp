// The rows of the functions that are composed of others.
#include "ops/table/row.hpp"
#include "treadle/ops/editing.hpp"
#include "treadle/ops/einsum.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/grids.hpp"
#include "treadle/ops/polynomials.hpp"
#include "treadle/ops/shorthands.hpp"
#include "treadle/ops/windows.hpp"

namespace treadle::table {
namespace {

const Rows editing_rows = {
    {"append", append, "arr, values, axis=None", "Joins two arrays along an axis. With None they are flattened first."},
    {"column_stack", column_stack, "tup", "Joins arrays along their second axis, with vectors as columns."},
    {"dstack", dstack, "tup", "Joins arrays along their third axis, with vectors as rows."},
    {"delete", static_cast<Array (*)(const Array&, const Array&, OptionalAxis)>(erase), "x, places, axis"},
    {"insert", insert, "x, places, values, axis"},
    {"diagflat", diagflat, "v, k=0", "The matrix that has the flattened array on diagonal k."},
    {"choose", choose, "a, choices, out=None, mode='raise'",
     "The choice that each index names. One out of range may \"wrap\", \"clip\" or \"raise\", which waits for the "
     "check."},
    {"compress", compress, "condition, a, axis=None, out=None",
     "The slices along an axis, or the items, whose condition is not 0."},
    {"extract", [](const Array& condition, const Array& x) { return compress(ravel(condition), x); }, "condition, arr",
     "The items whose condition is not 0, in row-major order."},
    {"packbits", packbits, "a, /, axis=None, bitorder='big'",
     "Eight flags to a uint8, along an axis or in row-major order."},
    {"unpackbits", unpackbits, "a, /, axis=None, count=None, bitorder='big'",
     "The inverse of packbits(). count is the number of bits to give, or if negative the number to leave off."},
    {"trim_zeros", trim_zeros, "filt, trim='fb', axis=None",
     "A view without the zeros at the front, the back or both ends of each axis. It waits to learn the shape."},
    {"flipud", [](const ArrayRef& x) { return flip(x, 0); }, "m", "Reverses the first axis."},
    {"fliplr", [](const ArrayRef& x) { return flip(x, 1); }, "m", "Reverses the second axis."},
    {"rot90", rot90, "m, k=1, axes=(0, 1)",
     "Turns the array by k right angles, from the first of two axes towards the second."},
    {"rollaxis", rollaxis, "a, axis, start=0", "Moves an axis to before the axis `start`."},
};

const Rows array_editing_rows({.stays_array = true},
                              {
                                  {"select", select_first, "condlist, choicelist, default=0",
                                   "The choice of the first condition that is true, or else the default."},
                                  {"resize", resize, "a, new_shape",
                                   "Repeats the items in row-major order until they fill the shape."},
                                  {"pad_with_statistic", pad_with_statistic, "x, widths, statistic, lengths"},
                                  {"pad_with_ramp", pad_with_ramp, "x, widths, ends"},
                                  {"pad_odd", pad_odd, "x, widths, mode"},
                              });

template <Array (*window)(std::int64_t, const signal::windows::Options&)>
Array numpy_window(std::int64_t length, const Place& place) {
  return window(std::max<std::int64_t>(length, 0), {.place = place});
}

const Rows grid_rows = {
    {"logspace", logspace, "start, stop, num=50, endpoint=True, base=10.0, dtype=None, axis=0, *, device=None",
     "base ** linspace()."},
    {"geomspace", geomspace, "start, stop, num=50, endpoint=True, dtype=None, axis=0, *, device=None",
     "A geometric series with exactly those ends. It waits to check that neither is 0."},
    {"vander", vander, "x, N=None, increasing=False",
     "A row of the first N powers of each item, by default the highest first."},
    {"tril_indices", tril_indices, "n, k=0, m=None, *, device=None -> rows, columns",
     "The coordinates of the items on and below diagonal k of an n by m matrix."},
    {"triu_indices", triu_indices, "n, k=0, m=None, *, device=None -> rows, columns",
     "The coordinates of the items on and above diagonal k of an n by m matrix."},
    {"histogramdd", histogramdd, "coordinates, bins, ranges, weights, density -> counts, edges..."},
    {"bartlett", numpy_window<signal::windows::bartlett>, "M, *, device=None", "The symmetric triangular window."},
    {"blackman", numpy_window<signal::windows::blackman>, "M, *, device=None", "The symmetric Blackman window."},
    {"hamming", numpy_window<signal::windows::hamming>, "M, *, device=None", "The symmetric Hamming window."},
    {"hanning", numpy_window<signal::windows::hann>, "M, *, device=None", "The symmetric Hann window."},
    {"kaiser",
     [](std::int64_t length, double beta, const Place& place) {
       return signal::windows::kaiser(std::max<std::int64_t>(length, 0), beta, {.place = place});
     },
     "M, beta, *, device=None", "The symmetric Kaiser window."},
};

using TwoResults = std::pair<Array, Array> (*)(const Array&);

const Rows elementwise_shorthand_rows(
    {.keeps_order = true},
    {
        {"sinc", sinc, "x", "sin(pi x) / (pi x), and 1 at 0."},
        {"fix", static_cast<Unary>(trunc), "x, out=None", "Rounds toward 0."},
        {"float_power", float_power, "a, b"},
        {"modf", static_cast<TwoResults>(modf), "x, / -> fraction, whole",
         "The fractional and the whole part, both with the sign of x."},
        {"frexp", static_cast<TwoResults>(frexp), "x, / -> fraction, exponent",
         "A fraction from 1/2 to below 1 in size, and the exponent with which ldexp() gives x."},
        {"spacing", spacing, "x"},
        {"isreal", [](const Array& x) { return imag(x) == 0; }, "x", "Whether each imaginary part is 0."},
        {"iscomplex", [](const Array& x) { return imag(x) != 0; }, "x", "Whether each imaginary part is not 0."},
    });

const Rows shorthand_rows = {
    {"einsum", einsum_view, "subscripts, operands"},
    {"ptp", ptp, "a, axis=None, out=None, keepdims=False", "max() less min(), in one pass."},
    {"unwrap", unwrap, "p, discont=None, axis=-1, *, period=6.283185307179586",
     "Adds whole periods, so that no step along the axis exceeds half of one, or `discont` if that is more."},
    {"digitize", digitize, "x, bins, right=False",
     "The index of each item's bin, between edges that rise or fall. It waits to learn which they do."},
    {"ediff1d", ediff1d, "ary, to_end=None, to_begin=None",
     "diff() of the flattened array, with items added at its ends."},
    {"real_if_close", real_if_close, "a, tol=100",
     "The real parts if no imaginary part reaches tol, which counts epsilons if it is over 1. It waits for that."},
    {"sort_complex", sort_complex, "a", "sort() along the last axis, as complex numbers."},
    {"vdot", vdot, "a, b, /", "vecdot() of the flattened arrays."},
    {"matvec", matvec, "x1, x2, /, out=None", "Each matrix times its vector. The other axes broadcast."},
    {"vecmat", vecmat, "x1, x2, /, out=None", "Each conjugated vector times its matrix. The other axes broadcast."},
    {"linalg.multi_dot", linalg::multi_dot, "arrays, *, out=None",
     "The product of two or more matrices, in the order that needs the least arithmetic. The ends may be vectors."},
    {"linalg.tensorinv", linalg::tensorinv, "a, ind=2", "The inverse for tensordot() over `ind` axes."},
    {"linalg.tensorsolve", linalg::tensorsolve, "a, b, axes=None",
     "The x for which tensordot(a, x, x.ndim) is b, once the given axes of a are moved to its end."},
    {"polyadd", polyadd, "a1, a2", "The sum of two polynomials."},
    {"polysub", polysub, "a1, a2", "The difference of two polynomials."},
    {"polymul", polymul, "a1, a2", "The product of two polynomials. It waits to drop their leading zeros."},
    {"polydiv", polydiv, "u, v -> quotient, remainder",
     "The quotient and the remainder of two polynomials. It waits to learn the remainder's degree."},
    {"poly", poly, "seq_of_zeros", "The monic polynomial with these roots, or a matrix's characteristic polynomial."},
    {"roots", roots, "p", "A polynomial's roots, which are real if all of them are. LAPACK finds them, as a fallback."},
};

}  // namespace
}  // namespace treadle::table
