"""NumPy's keywords `out`, `where`, `initial`, `dtype`, `casting` and `order`, and the methods of ufuncs."""

import inspect

import numpy as np

import treadle as td
from sweep import FLOATS, INTEGERS, REAL, Case, Operand, each

# These cases are about where a result goes. The other modules try each function on hard values.
PLAIN = {"without": "huge tiny limits scattered nonfinite zeros 0-d scalar mixed"}
SOME = PLAIN | {"dtypes": "int16 float32 float64", "scale": "largest"}
MATRIX = Operand("m n", fixed=True)
MASK = Operand("m n", dtypes="bool", fixed=True)
AXES = {"axis": [None, 0, -1, (0, 1)], "keep": [False, True, False]}
CASTINGS = ["same_kind", "unsafe", "safe", "no"]
TYPES = ["float64", "float32", "int8", "complex128", "int64"]


def ufuncs(nin):
    found = (function for function in vars(td).values() if inspect.isfunction(function) and hasattr(function, "nin"))
    return " ".join(sorted({function.__name__ for function in found if (function.nin, function.nout) == (nin, 1)}))


def into_its_like(call, names, **options):
    """The call, and then the same with `out`. OUT marks the place for that."""
    return each(f"o = xp.ones_like({call.replace(', OUT', '')}); {call.replace('OUT', 'out=o')}; o", names, **options)


def with_ufunc_keywords(arguments, names):
    keywords = "out=o, where=mask, dtype=o.dtype, casting='unsafe', order='C'"
    source = f"o = xp.ones_like(xp.{{}}({arguments})); xp.{{}}({arguments}, {keywords}); o"
    # No integer is 0 or negative, as a divisor or an exponent.
    positive = Operand("m n", then=lambda x: abs(x) + 1)
    return each(source, names, x=positive, y=positive, mask=MASK, **SOME | {"dtypes": "int32 float32"})


CASES = [
    *with_ufunc_keywords("x", ufuncs(1)),
    *with_ufunc_keywords("x, y", ufuncs(2)),
    Case(
        "xp.divmod(x, 3, x, y, where=mask, dtype=dtype, casting='safe', order='C'), xp.divmod(y, 2, out=(None, y))",
        x=MATRIX,
        y=MATRIX,
        mask=MASK,
        **SOME,
    ),
    Case(
        "o = xp.zeros((m, n), to); xp.add(x, y, out=o, casting=rule)", x=MATRIX, y="n", to=TYPES, rule=CASTINGS, **PLAIN
    ),
    Case("xp.multiply(x, y, dtype=to, casting=rule)", x="n", y="n", to=TYPES[:2], rule=CASTINGS + ["safe"], **PLAIN),
    Case(
        "xp.clip(x, -1, y, out=x, where=mask, dtype=to, casting=rule)",
        x=MATRIX,
        y="n",
        mask=MASK,
        to=["float64", None, "float32"],
        rule=["unsafe", "same_kind"],
        **SOME,
    ),
    *into_its_like("xp.{}(x, OUT)", "round isposinf isneginf trace", x=MATRIX, **SOME),
    *into_its_like(
        "xp.{}(x, axis=1, OUT)",
        """sum prod mean var std min max any all argmin argmax ptp median nansum nanprod nanmean nanvar nanstd nanmin
        nanmax nanargmin nanargmax nanmedian cumsum cumprod nancumsum nancumprod cumulative_sum cumulative_prod""",
        x=MATRIX,
        **SOME | {"without": PLAIN["without"] + " empty"},
    ),
    *into_its_like(
        "xp.{}(x, 1, axis=0, OUT)",
        "quantile percentile nanquantile nanpercentile take",
        x=MATRIX,
        **SOME | {"dtypes": "float64", "without": PLAIN["without"] + " empty"},
    ),
    *into_its_like(
        "xp.fft.{}(x, OUT)",
        "fft ifft rfft irfft hfft ihfft fftn ifftn rfftn irfftn fft2 ifft2 rfft2 irfft2",
        x=Operand("4 4"),
        # NumPy's hfft, ifft2 and irfft2 ignore `out`.
        theirs="np.fft.{}(x)",
        **SOME | {"dtypes": "float64"},
    ),
    *into_its_like("xp.{}(x, x, OUT)", "dot outer", x="n n", **SOME),
    *each(
        "xp.{}(x, x, out=xp.zeros_like(xp.{}(x, x)), dtype='float64', casting=rule)",
        "matmul vecdot",
        x="n n",
        rule=CASTINGS,
        **SOME,
    ),
    Case("xp.einsum('ij,j->i', x, x[0], out=x[0], order='C', casting=rule)", x="n n", rule=CASTINGS, **SOME),
    *into_its_like("xp.{}([x, x], OUT)", "concat stack", x=MATRIX, **SOME),
    *each(
        "xp.{}([x, y], dtype=to, casting=rule)",
        "concat stack hstack vstack",
        x="n",
        y="n",
        to=TYPES,
        rule=CASTINGS,
        **SOME,
    ),
    *each(
        "xp.{}(x, axis=axis, keepdims=keep, initial=2, where=mask)",
        "min max nanmin nanmax",
        x=MATRIX,
        mask=MASK,
        **AXES,
        ulps=0,
    ),
    *each(
        "xp.{}(x, axis=axis, keepdims=keep, initial=2, where=mask)",
        "sum nansum",
        x=MATRIX,
        mask=MASK,
        **AXES,
        # Whether a partial sum of the largest floats overflows depends on the order of the sum.
        without="limits",
        scale="2 + np.nansum(abs(x), axis, keepdims=keep, where=mask != 0)",
    ),
    *each(
        "xp.{}(x, axis=axis, initial=2, where=mask)",
        "prod nanprod",
        x=MATRIX,
        mask=MASK,
        **AXES,
        **PLAIN,
        dtypes=INTEGERS + "float64",
        ulps=32,
    ),
    *each("xp.{}(x, axis=axis, keepdims=keep, where=mask)", "any all", x=MATRIX, mask=MASK, **AXES),
    *each(
        "xp.{}(x, axis=axis, keepdims=keep, where=mask)",
        "mean nanmean",
        x=MATRIX,
        mask=MASK,
        **AXES,
        without="limits",
        scale="np.{}(abs(x), axis, keepdims=keep, where=mask != 0)",
    ),
    *each(
        "xp.{}(x, axis=axis, ddof=k, where=mask)",
        "var std nanvar nanstd",
        x=MATRIX,
        mask=MASK,
        k=[0, 1, 2],
        **AXES,
        without="huge tiny limits scattered",
        scale="largest",
    ),
    *each(
        "xp.{}.reduce(x, axis), xp.{}.accumulate(x, axis), xp.{}.reduceat(x, [1, 0, 1], axis)",
        "maximum fmin logical_and logical_xor bitwise_and bitwise_xor",
        x=MATRIX,
        axis=[0, -1],
        ulps=0,
    ),
    *each(
        "xp.{}.at(x, [0, 1, 0, 0], y); x",
        "add subtract multiply minimum bitwise_or",
        x=Operand("2", fixed=True),
        y="4",
        **PLAIN,
        scale="largest",
        dtypes=REAL,
    ),
    *each(
        "xp.{}((m, n), dtype, order=order).strides",
        "zeros ones empty",
        lengths={"m": (2, 5), "n": (3, 4)},
        order=["C", "F", "K"],
        without="empty",
    ),
    Case("xp.full((2, 3), 1, dtype, order='F').strides, xp.eye(2, 3, dtype=dtype, order='F').strides"),
    *each(
        "y = xp.{}(x.T, order=order); y, y.strides",
        "zeros_like ones_like asarray array copy ravel",
        x=Operand("2 3 4", fixed=True),
        order=list("CFAK"),
        **SOME,
    ),
    Case("xp.full_like(x.T, 1, order=order).strides", x=Operand("2 3 4", fixed=True), order=list("CFAK"), **SOME),
    Case("xp.reshape(x.T, (n, -1), order=order)", x=Operand("m n 2", fixed=True), order=list("CFAK"), ulps=0),
    Case("xp.nan_to_num(x, copy=False); x", x=MATRIX, dtypes=FLOATS, ulps=0),
    Case("xp.can_cast(dtype, to, casting=rule)", to=TYPES, rule=CASTINGS),
    Case(
        "xp.copyto(x, y, casting=rule, where=mask); x", x=MATRIX, y="n", mask=MASK, rule=["same_kind", "safe"], ulps=0
    ),
    Case("xp.fill_diagonal(x, y, wrap=flag); x", x=MATRIX, y="2", flag=[False, True], **PLAIN),
    *each("xp.{}(x, mask, y); x", "putmask place", x=MATRIX, y="k", mask=MASK, **PLAIN),
    Case("xp.asfortranarray(x, dtype='complex128'), xp.atleast_3d(x), xp.isscalar(x)", x="m n", ulps=0),
    *each("xp.{}(x, cuts)", "hsplit vsplit dsplit", x="k m n", cuts=[2, (1, 3)], ulps=0),
    *each(
        "xp.{}(x[1:], x), xp.{}(x, x.copy()), xp.{}(x[:1], x[1:])", "shares_memory may_share_memory", x=MATRIX, **SOME
    ),
    Case(
        "xp.as_strided(x, shape=(n - 1, 2), strides=x.strides * 2, writeable=False)",
        theirs="np.lib.stride_tricks.sliding_window_view(x, 2)",
        x=Operand("n", fixed=True),
        ulps=0,
    ),
    *each(
        "xp.{}[key]",
        "mgrid ogrid",
        key=[np.s_[:4], np.s_[0:1:5j], np.s_[:3, 5:1:-2], np.s_[:2, -1:1:0.3, 0:1:3j], np.s_[3:3, :2]],
        dtypes="float64",
        scale="largest",
    ),
]
