"""The functions that are composed of others."""

import numpy as np

from sweep import INEXACT, INTEGERS, REAL, Case, Operand, each

MOVES = {"ulps": 0, "without": "huge tiny scattered"}
MATRIX = {"x": "m n", **MOVES}
FIXED = {"x": Operand("m n", fixed=True), **MOVES}
PLAIN = {"without": "huge tiny limits scattered nonfinite"}
SIZES = {"lengths": {"m": (1, 4), "n": (3, 6)}, "dtypes": "float64"}
SOLVED = {"dtypes": "int32 float32 float64 complex128", "scale": "largest", "ulps": 64}
FLAGS = Operand("m", dtypes="bool int8 float32", values="zeros", fixed=True)
VECTOR = Operand("n", fixed=True)
POINTS = Operand("n 2", fixed=True, values="ordinary")
WEIGHTS = Operand("n", dtypes="float64 int16", values="ordinary", fixed=True, then=lambda w: abs(w) + 1)
WIDTHS = [2, (0, 11), ((1, 0), (2, 3))]


def dominant(x):
    """Well conditioned as a matrix."""
    side = round(x.size**0.5)
    return x + (60 * np.eye(side)).astype(x.dtype).reshape(x.shape)


CASES = [
    Case("xp.diagflat(x, k=k)", k=[0, 1, -2], **MATRIX),
    Case("xp.resize(x, shape)", shape=[7, (5, 11), (0, 2), (), -1], **MATRIX),
    Case("xp.rollaxis(x, axis, start=start)", x="k m n", axis=[2, 0, 1, 3], start=[0, 3, -1, 0, 4], **MOVES),
    Case("xp.trim_zeros(x, trim=trim, axis=axis)", trim=["fb", "f", "b", "x"], axis=[None, 0, -1], **FIXED),
    Case("xp.trim_zeros(x)", x=Operand("n", values="zeros", fixed=True), ulps=0),
    Case("xp.compress(c, x, axis=axis), x.compress(c, axis)", c=FLAGS, axis=[0, None], **FIXED),
    Case("xp.compress([1, 1], x, 0, out=x[:2].copy()), xp.extract(x.T, x)", **FIXED),
    Case(
        "xp.choose(i, [x, y, x[::-1]], mode=mode)",
        i=Operand("n", dtypes="bool int8 uint16 int64 float32", values="ordinary"),
        x=VECTOR,
        y="m n",
        mode=["wrap", "clip", "raise"],
        # NumPy checks no index that broadcasts to no item.
        **MOVES | {"without": "huge tiny scattered empty"},
    ),
    Case("xp.choose(x[0] != 0, x, out=x[0].copy())", **FIXED),
    Case(
        "xp.packbits(x, axis=axis, bitorder=order)",
        axis=[None, 0, -1],
        order=["big", "little"],
        x=Operand("m n", values="zeros"),
        lengths={"n": (1, 8, 21)},
    ),
    Case(
        "xp.unpackbits(x, axis=axis, count=count, bitorder=order)",
        x=Operand("m n", values="scattered", fixed=True),
        axis=[None, 0, -1],
        count=[None, 5, -3, 999, -999],
        order=["big", "little"],
        dtypes="uint8 int8",
        # NumPy leaves the bits past the end of an empty array unset.
        without="empty",
    ),
    Case(
        "xp.pad(x, widths, mode, stat_length=length)",
        x=Operand("m n", fixed=True),
        widths=WIDTHS,
        mode=["maximum", "minimum", "mean", "median"],
        length=[None, 2, (1, 3), 99, None],
        dtypes=INTEGERS + "float32 float64",
        scale="largest",
        **PLAIN,
    ),
    Case(
        "xp.pad(x, widths, 'linear_ramp', end_values=ends)",
        x=Operand("m n", fixed=True),
        widths=[2, (0, 8), ((1, 0), (2, 4))],
        ends=[0, (3, 5)],
        dtypes=INTEGERS + INEXACT,
        scale="largest",
        **PLAIN,
    ),
    Case(
        "xp.pad(x, widths, mode, reflect_type='odd'), xp.pad(x, {1: 2}, 'empty').shape",
        theirs="np.pad(x, widths, mode, reflect_type='odd'), np.pad(x, [[0], [2]], 'empty').shape",
        x=Operand("m n", fixed=True),
        lengths={"m": (1, 2, 5)},
        widths=WIDTHS,
        mode=["reflect", "symmetric"],
        scale="largest",
        **PLAIN,
    ),
    Case("xp.block([[x, x], [x[:1], x[:1]]]), xp.block([[[1, x[0]]]]), xp.block(x)", **FIXED),
    Case("xp.block(blocks)", blocks=[[], [1, [2]], [(1, 2)], [[1, 2], [3]], [[1], [2.5]]], dtypes="float64"),
    Case("xp.r_[x[0], 0, 1, x[1]], xp.c_[x[0], x[1]], xp.c_[x, x[:, 0]], xp.r_['1', x, x]", **FIXED),
    Case("xp.r_[0:3, 2.5, 0:1:5j], xp.r_[rule, x[0], x[1]]", rule=["0,2", "1,2,0", "0,3,1", "-1,3,-2"], **FIXED),
    Case(
        "xp.indices((m, n), dtype=dtype, sparse=flag, device=device)",
        theirs="np.indices((m, n), dtype, flag)",
        flag=[False, True],
        lengths=SIZES["lengths"],
        dtypes=INTEGERS + INEXACT,
    ),
    Case("xp.ix_(c != 0, [1, 0]), xp.ix_([], [1])", c=FLAGS, **FIXED),
    Case("xp.diag_indices(n, ndim=m, device=device)", theirs="np.diag_indices(n, m)", **SIZES),
    *each(
        "xp.{}(n, k=k, m=m, device=device)", "tril_indices triu_indices", theirs="np.{}(n, k, m)", k=[0, 1, -2], **SIZES
    ),
    *each("xp.{}(x, k=1)", "tril_indices_from triu_indices_from", **FIXED),
    Case("xp.diag_indices_from(x), xp.mask_indices(n, xp.triu, k=1)", x=Operand("n n", fixed=True), **SIZES),
    Case(
        "xp.fromfunction(lambda i, j, k: i * k + j, (m, n), dtype=dtype, device=device, k=3)",
        theirs="np.fromfunction(lambda i, j: i * 3 + j, (m, n), dtype=dtype)",
        lengths=SIZES["lengths"],
        dtypes=INTEGERS + INEXACT,
    ),
    Case(
        "xp.apply_along_axis(f, axis, x)",
        x="k m n",
        axis=[0, 1, -1],
        f=[lambda v: v[0], lambda v: v[::-2], lambda v: v[:, None][:, [0, 0]], len],
        lengths={"k": (2, 3), "m": (1, 2)},
        **MOVES,
    ),
    Case("xp.apply_over_axes(xp.any, x, axes)", x=Operand("k m n", fixed=True), axes=[0, (0, -1)], **MOVES),
    Case(
        "xp.piecewise(x, [x < 0, x > 2], [abs, 7, lambda v: v * 2]), xp.piecewise(x, x > 0, [1])",
        x="n",
        dtypes=REAL,
        # NumPy fails on an empty mask.
        without="empty",
    ),
    Case("xp.vectorize(max)(x, 1)", x=VECTOR, dtypes=REAL, **PLAIN),
    Case(
        "xp.geomspace(x, x * 40, num=k, endpoint=flag, device=device)",
        theirs="np.geomspace(x, x * 40, k, flag)",
        x="n",
        k=[5, 1, 0, 2],
        flag=[True, False],
        dtypes="int32 float64 complex128",
        ulps=64,
        **PLAIN,
    ),
    *each(
        "xp.{}(abs(x) + 1, 3, 4, axis=axis)",
        "logspace geomspace",
        x=VECTOR,
        axis=[-1, 0, 2],
        dtypes="float64",
        ulps=64,
        **PLAIN,
    ),
    Case("xp.geomspace(1, 100, 4, dtype=dtype)", dtypes="int32 " + INEXACT),
    Case("xp.vander(x, N=k, increasing=flag)", x="n", k=[None, 0, 1, 4], flag=[False, True, True], **PLAIN),
    *each(
        "xp.{}(k, device=device)",
        "bartlett blackman hamming hanning",
        theirs="np.{}(k)",
        k=[8, 9, 1, 0, -1],
        dtypes="float64",
        scale="largest",
    ),
    Case(
        "xp.kaiser(k, 5.5, device=device)",
        theirs="np.kaiser(k, 5.5)",
        k=[8, 9, 1, 0],
        dtypes="float64",
        scale="largest",
    ),
    Case(
        "xp.histogramdd(x, bins=bins, range=ends, density=flag, weights=w)",
        x=POINTS,
        w=WEIGHTS,
        bins=[4, (2, 8), ((-9, 0, 9), 2), (1, 2, 3), ((1, 0), 2)],
        ends=[None, ((-10, 10), None), None],
        flag=[False, True],
        lengths={"n": (1, 40)},
        dtypes="int8 uint32 float64",
        scale="largest",
    ),
    Case(
        "xp.histogram2d(x[:, 0], x[:, 1], bins=bins, range=ends, density=flag, weights=w)",
        x=POINTS,
        w=WEIGHTS,
        bins=[4, (2, 8), (-9, 0, 1, 9)],
        ends=[None, ((-16, 16), (-16, 16))],
        flag=[False, True],
        lengths={"n": (1, 40)},
        dtypes="int8 float64",
        scale="largest",
    ),
    Case(
        "xp.histogram_bin_edges(x, bins=4, range=ends, weights=x)",
        x=POINTS,
        ends=[None, (0, 2)],
        dtypes="int8 float32 float64",
        scale="largest",
    ),
    *each("xp.{}(x)", "modf frexp spacing fix isreal iscomplex", x="n", ulps=0),
    Case("xp.fix(x, out=x.copy()), xp.spacing(x, out=x.copy())", x=VECTOR, dtypes="float32", ulps=0),
    Case("xp.float_power(x, y)", x="n", y="n", dtypes=REAL),
    *(
        Case(
            f"xp.{call}, out=x.copy(), where=x > 0, dtype=dtype, casting='safe', order='C')",
            x=VECTOR,
            dtypes="float64",
            **PLAIN,
        )
        for call in ("spacing(x", "float_power(x, 3")
    ),
    Case("xp.float_power(x, 2, out=x.copy())", x=VECTOR, dtypes="float64 complex128", **PLAIN),
    Case("xp.ediff1d(x, to_end=end, to_begin=begin)", x="m n", end=[None, 1, (1.5, 2)], begin=[None, True], **PLAIN),
    Case("xp.real_if_close(x, tol=tol)", x="n", tol=[100, 0.5, 1e30], ulps=0),
    Case("xp.sort_complex(x)", **FIXED),
    Case("xp.array_equiv(x, x[0]), xp.array_equiv(x[:1], x[0]), xp.array_equiv(x, [1] * 99)", **FIXED),
    Case("xp.asarray_chkfinite(x, dtype=dtype, order='F')", **MATRIX),
    Case(
        "y = xp.require(x.T, dtype=dtype, requirements=r); y, xp.isfortran(y), xp.shares_memory(x, y)",
        r=[None, "C", ("F", "O"), ("W",), "CF"],
        **FIXED,
    ),
    Case("xp.matvec(x, y), xp.vecmat(y, x.mT)", x="k m n", y="k n", scale="largest", ulps=64, **PLAIN),
    Case(
        "xp.matvec(x, x[0], out=x[0].copy()), xp.vecmat(x[0], x, out=x[0].copy())",
        x=Operand("3 3", fixed=True),
        **SOLVED,
        **PLAIN,
    ),
    Case(
        "xp.linalg.multi_dot([y, x.T, x, x.T]), xp.linalg.multi_dot([y, x.T, x, y]), xp.linalg.multi_dot([x, x.T, x], out=x.copy())",
        x=Operand("m n", fixed=True),
        y=VECTOR,
        without="huge tiny limits scattered nonfinite mixed",
        **SOLVED,
    ),
    Case("xp.linalg.tensorinv(x, ind=k)", x=Operand("2 3 6", values="ordinary", then=dominant), k=[2, 1, 0], **SOLVED),
    Case(
        "xp.linalg.tensorsolve(x, y), xp.linalg.tensorsolve(x.transpose(2, 0, 1), y, axes=(0,))",
        x=Operand("2 3 6", values="ordinary", then=dominant, fixed=True),
        y=Operand("2 3", values="ordinary", fixed=True),
        without="mixed",
        **SOLVED,
    ),
    *each("xp.{}(x, y)", "polyadd polysub", x="m", y="n"),
    Case("xp.polymul(x, y)", x="m", y="n", **SOLVED, **PLAIN),
    Case(
        "xp.polydiv(x, y)",
        x="m",
        y=Operand("3", values="ordinary", then=lambda y: y + (20, 0, 0), fixed=True),
        dtypes="int32 float64 complex128",
        scale="largest",
        ulps=64,
        **PLAIN,
    ),
    Case("xp.poly(x)", x=VECTOR, **SOLVED, **PLAIN),
    Case(
        "xp.sort(xp.roots(xp.asarray(p, dtype, device='cpu')).round(3)), xp.poly(xp.asarray([[2, 1], [0, 3]], dtype, device='cpu'))",
        p=[(1, -3, 2), (0, 1, 0, 1, 0), (5,), (0, 0)],
        **SOLVED,
    ),
    Case(
        "xp.einsum(x, [0, 1], x, [2, 1], [2, 0]), xp.einsum(x, [..., 30])",
        x=Operand("m n", fixed=True),
        **SOLVED,
        **PLAIN,
    ),
    Case("y = x.copy(); y.resize(shape, refcheck=False); y", shape=[3, (11, 9), -1], **FIXED),
    Case("x.byteswap().view('uint8'), x.getfield('uint8', k)", k=[0, 1, 16], **FIXED),
    Case(
        "x.setfield(7, 'int8'); x.byteswap(True); x.partition(0); x.view('uint8').sum()",
        x=Operand("n", fixed=True),
        dtypes=INTEGERS,
    ),
    Case("x.base is None, x[1:].T.base is x, xp.split(x, [1])[0].base is x, (x == x).base is None", **FIXED),
]
