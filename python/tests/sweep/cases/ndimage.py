"""Filters of images.

SciPy sums in float64 alone, overflows near its largest value, takes weights below 2e-16 for 0, and lets a NaN spoil the
rest of a running mean. So floats have references of their own.
"""

import numpy as np
import scipy.ndimage

from sweep import INEXACT, Case, Operand, each

EDGES = {"mode": ["reflect", "constant", "mirror", "nearest", "wrap", "constant"], "cval": [0, 2.5, 0, 0, 0, -3]}
LARGEST = "np.nan_to_num(abs(x), posinf=0).max(initial=3)"
# SciPy's cast of a sum that does not fit 32 or 64 bits depends on the processor.
NARROW = {"dtypes": "bool int8 int16 uint8 uint16 uint32"}
WIDE = {"dtypes": "int32 int64", "without": "huge limits scattered 0-d scalar"}


def by_shifts(name, x, w, axes=None, **options):
    """correlate or convolve in long double. SciPy only says which item lies under each weight."""
    w = w.conj() if name.startswith("correlate") else w
    total = np.zeros(x.shape, np.result_type(x, w, np.longdouble))
    for place, weight in np.ndenumerate(w):
        one = np.zeros(w.shape)
        one[place] = 1
        shifted = getattr(scipy.ndimage, name)(
            x.astype(complex if x.dtype.kind == "c" else float), one, axes=axes, **options
        )
        total += 0 if weight == 0 else weight * shifted
    return total


def box_means(x, sizes, axes, mode, cval, origin):
    for axis, size in zip(np.atleast_1d(range(x.ndim) if axes is None else axes), np.resize(sizes, 2), strict=False):
        x = scipy.ndimage.correlate1d(x / 4, np.full(size, 1 / size), axis, None, mode, cval / 4, origin) * 4
    return x


def in_each_kind(call, names, exact="sp.ndimage.{}(x / 64, CALL) * 64", **options):
    """Floats, narrow integers and wide ones. By default the reference is SciPy's filter of a smaller image."""
    expression = f"sp.ndimage.{{}}(x, {call})"
    exact = exact.replace("CALL", call.replace("cval=cval", "cval=cval / 64"))
    options = {"x": Operand("m n", fixed=True), "scale": LARGEST} | EDGES | options
    kinds = [{"dtypes": INEXACT, "exact": exact}, NARROW, WIDE]
    return [case for kind in kinds for case in each(expression, names, **options, **kind)]


MODE = "mode=mode, cval=cval"
SMALL = {"values": "ordinary", "fixed": True}
WEIGHED = {"scale": f"{LARGEST} * abs(w).sum()", "by_shifts": by_shifts}

CASES = [
    *in_each_kind(f"w, {MODE}, origin=origin", "correlate convolve", w=Operand("3 k", "float64 int8", **SMALL),
                  origin=[0, (1, -1)], **WEIGHED),
    *in_each_kind(f"w, axis, {MODE}, origin=origin", "correlate1d convolve1d", w=Operand("k", "float32", **SMALL),
                  axis=[0, -1], origin=[0, 0, -1], **WEIGHED),
    # Weights of every dtype and size.
    *each(f"sp.ndimage.{{}}(x, w, {MODE}, axes=axes)", "correlate convolve", x=Operand("m 2 n", INEXACT, **SMALL),
          w="3 2", axes=[(0, 2), (2, 0), (-1, 1)], **EDGES, without="limits", **WEIGHED,
          exact=f"by_shifts('{{}}', x, w, axes, {MODE})"),
    Case("sp.ndimage.correlate1d(x, w)", x=Operand("m n", **SMALL), w=Operand("k", dtypes="complex64", **SMALL), **WEIGHED),
    *in_each_kind(f"sigma, order, {MODE}, truncate=truncate", "gaussian_filter", sigma=[1, (0, 2.5), 0.7, 1e-20, 0.05],
                  order=[0, 0, (1, 2), 0, 0, 3, 1], truncate=[4, 2]),
    *in_each_kind(f"1.5, {MODE}, radius=radius, axes=axes", "gaussian_filter", radius=[0, 3], axes=[0, (1, 0), ()]),
    *in_each_kind(f"sigma, axis, order, {MODE}", "gaussian_filter1d", sigma=[1, 3, 0.5, 20], axis=[0, -1],
                  order=[0, 1, 0, 2, 0]),
    *in_each_kind(f"size, {MODE}, origin=origin, axes=axes", "uniform_filter", size=[3, (2, 5), 1, 12],
                  origin=[0, -1, 0, 2], axes=[None, (1, 0), None, 0], box_means=box_means,
                  exact="box_means(x, size, axes, mode, cval, origin)"),
    *in_each_kind(f"size, axis, {MODE}", "uniform_filter1d", size=[3, 1, 6, 49], axis=[0, -1, -1], box_means=box_means,
                  exact="box_means(x, size, axis, mode, cval, 0)"),
    Case("sp.ndimage.gaussian_filter1d(x, 1.5, truncate=2, radius=radius), sp.ndimage.uniform_filter1d(x, 4, origin=-1)",
         x=Operand("m n", **SMALL), radius=[None, 1], scale=LARGEST),
    *in_each_kind(f"axis, {MODE}", "sobel prewitt", axis=[0, -1]),
    *in_each_kind(f"{MODE}, axes=axes", "laplace", axes=[None, 1, (), (1, 0)]),
    Case("sp.ndimage.uniform_filter(x), sp.ndimage.gaussian_filter(x, 1), sp.ndimage.laplace(x)", x="m n",
         dtypes="uint64 float32", without="huge limits scattered nonfinite", scale=LARGEST),
]  # fmt: skip
