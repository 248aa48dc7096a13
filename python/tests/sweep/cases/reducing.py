"""Reductions, scans and differences."""

import numpy as np

from sweep import INEXACT, INTEGERS, REAL, SIGNED, UNSIGNED, Case, Operand, each

AXES = {"axis": [None, 0, -1, (0, 1), (), 2], "keep": [False, False, True, True]}
AXIS = {"axis": [None, 0, -1, 2], "keep": [False, False, True]}
# NumPy lets some reductions name axis 0 of a 0-d array, which has none.
MATRIX = Operand("m n", fixed=True)
SIZES = "np.nansum(abs(x), axis, keepdims=keep)"
WIDER = {"x": "n", "to": ["complex128", "float64"], "exact": "np.{}(x, dtype=np.result_type(to, np.longdouble))"}
# Whether a partial sum of the largest floats overflows depends on the order of the sum.
SUM = {"without": "limits"}
# A long double holds a product of this many doubles.
PRODUCT = {"lengths": {"m": (2, 3), "n": (2, 5)}, "ulps": 16}
# NumPy refuses bools.
SLOPE = {"dtypes": INTEGERS + INEXACT, "scale": "8 * np.max(abs(x), initial=0, where=np.isfinite(x))"}


def ascending(x):
    """Distinct coordinates at uneven steps."""
    return np.cumsum(np.ceil(abs(x)) + 1).astype(x.dtype)


COORDINATES = Operand("m", dtypes="uint8 int64 float32 float64", values="ordinary", then=ascending)

CASES = [
    *each("xp.{}(x, axis=axis, keepdims=keep)", "sum nansum", x=MATRIX, **AXES, **SUM, scale=SIZES),
    *each("xp.{}(x, axis=axis, keepdims=keep)", "prod nanprod", x=MATRIX, **AXES, **PRODUCT),
    *each(
        "xp.{}(x, axis=axis, keepdims=keep)",
        "mean nanmean",
        x=MATRIX,
        **AXES,
        scale="np.{}(abs(x), axis, keepdims=keep)",
    ),
    *each("xp.{}(x, axis=axis, keepdims=keep)", "var std nanvar nanstd", x=MATRIX, **AXES),
    *each("xp.{}(x, 0, ddof=k), xp.{}(x, correction=k)", "var std nanvar nanstd", x=MATRIX, k=[1, 0.5, 9]),
    *each("xp.{}(x, dtype=to)", "sum nansum cumsum nancumsum", **WIDER, **SUM, scale="np.nansum(abs(x))"),
    *each("xp.{}(x, dtype=to)", "mean nanmean", **WIDER, scale="np.nanmean(abs(x))"),
    *each("xp.{}(x, dtype=to)", "prod nanprod cumprod nancumprod", **WIDER, ulps=16),
    *each("xp.{}(x, dtype=to)", "var std nanvar nanstd", **WIDER, dtypes=REAL),
    *each("xp.{}(x)", "sum nanprod mean nanmean var nanstd min nanmax ptp any count_nonzero", x=""),
    *each(
        "xp.{}(x, dtype=to)",
        "sum prod mean cumsum",
        x=Operand("n", fixed=True),
        to=["bool", "int8", "uint16"],
        dtypes="bool " + SIGNED,
    ),
    *each(
        "xp.{}(x, axis=axis, keepdims=keep)",
        "min max nanmin nanmax ptp any all count_nonzero",
        x=MATRIX,
        **AXES,
        ulps=0,
    ),
    *each("xp.{}(x, axis=axis, keepdims=keep)", "argmin argmax nanargmin nanargmax", x="m n", **AXIS),
    Case(
        "xp.vecdot(x, y, axis=axis)", x="n n", y="n", axis=[-1, 0], **SUM, scale="np.vecdot(abs(x), abs(y), axis=axis)"
    ),
    Case("xp.vdot(x, y)", x="m n", y="n m", **SUM, scale="np.vdot(abs(x), abs(y))"),
    *each("xp.{}(x, axis=axis)", "cumsum nancumsum", x="m n", **AXIS, **SUM, scale="np.nancumsum(abs(x), axis)"),
    *each("xp.{}(x, axis=axis)", "cumprod nancumprod", x="m n", **AXIS, **PRODUCT),
    Case(
        "xp.cumulative_sum(x, axis=axis, dtype=dtype, include_initial=keep)",
        x=MATRIX,
        **AXIS,
        **SUM,
        scale="np.nansum(abs(x))",
    ),
    Case("xp.cumulative_prod(x, axis=axis, dtype=dtype, include_initial=keep)", x=MATRIX, **AXIS, **PRODUCT),
    # More items than a tile, and than float16 counts to.
    *each(
        "xp.{}(x)",
        "nanmean std",
        x="n",
        lengths={"n": (70_000,)},
        dtypes="int8 float16 float32",
        scale="np.nanmean(abs(x))",
    ),
    *[
        Case(
            f"xp.{name}(x, axis=axis), xp.take_along_axis(x, xp.{name}(x, axis, return_index=True)[1], axis)",
            theirs=f"[np.{ufunc}.accumulate(x, axis)] * 2",
            x=Operand("m n", fixed=True),
            axis=[0, -1],
            ulps=0,
        )
        for name, ufunc in {"cummin": "minimum", "cummax": "maximum", "nancummin": "fmin", "nancummax": "fmax"}.items()
    ],
    Case("xp.diff(x, n=k, axis=axis)", x="m n", k=[1, 2, 0, 5, -1], axis=[0, -1], ulps=0),
    Case("xp.diff(x, prepend=y, append=z)", x="m n", y="m 2", z="", ulps=0),
    Case("xp.gradient(x, axis=axis)", x="m n", axis=[None, 0, (1,)], dtypes=SLOPE["dtypes"]),
    Case("xp.gradient(x, 0.3, edge_order=2)", x="n", **SLOPE),
    Case("xp.gradient(x, np.arange(n) * 2, edge_order=k)", x="n", k=[1, 2], **SLOPE),
    Case("xp.gradient(x, t, axis=0, edge_order=k)", x="m n", t=COORDINATES, k=[1, 2], **SLOPE),
    Case(
        "xp.trapezoid(y, dx=dx, axis=axis)",
        y="m n",
        dx=[1.0, 0.001, 3],
        axis=[0, -1],
        **SUM,
        scale="np.trapezoid(abs(y), dx=dx, axis=axis)",
    ),
    Case(
        "xp.trapezoid(y, x=x)",
        y="m n",
        x="n",
        **SUM,
        scale="np.trapezoid(abs(y), np.cumsum(abs(np.diff(x, prepend=0))))",
    ),
    Case("xp.trapezoid(y, x)", y="m 2", x="2"),
    # Steps between the ends of a dtype overflow, and NumPy's between unsigned integers wrap.
    Case(
        "xp.unwrap(x, axis=axis)",
        x="m n",
        axis=[0, -1],
        scale="np.nansum(abs(x))",
        without="limits",
        refuses="bool " + UNSIGNED,
    ),
    Case(
        "xp.unwrap(x, discont=k, period=4)",
        x="n",
        without="limits",
        refuses="bool " + UNSIGNED,
        k=[None, 3],
        scale="np.nansum(abs(x))",
    ),
]
