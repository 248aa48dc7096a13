"""Creation, views, joins, indexing and assignment."""

import numpy as np

from sweep import INTEGERS, REAL, Case, Operand, each

# Moving items changes no bit, whatever they are.
MOVES = {"ulps": 0, "signed_zeros": True, "without": "huge tiny scattered"}
MATRIX = {"x": "m n", **MOVES}
CUBE = {"x": "k m n", **MOVES}
TARGET = {"x": Operand("m n", fixed=True), **MOVES}
# NumPy leaves to the processor a cast of floats to an integer that does not hold them.
CASTING = TARGET | {"without": "huge tiny scattered mixed"}
SHAPE = {"lengths": {"m": (2, 5), "n": (3, 4)}, "ulps": 0}
INDICES = Operand("k", dtypes=INTEGERS, values="ordinary", then=lambda i: i // 5)
FAR_INDICES = Operand("k", dtypes="int8 uint8 int64", values="ordinary")
NUMBERS = [True, 7, -1, 300, 2**63, 0.7, -1.5, 300.5, 1e30, np.nan, np.inf, 1j]
LISTS = [[300, -1], (1.5, 2), [np.nan, 0], [2**63, 1], [1j, 2], [True, 2**53 + 1]]
RANGES = [
    (0, 5, 1),
    (5, -5, -3),
    (0.1, 1, 0.1),
    (120, 130, 1),
    (-3e38, 3e38, 1e38),
    (-6e4, 6e4, 7e4),
    (0, 1, 0),
    (2**62, 2**62 + 3, 1),
]


def fitting(values, dtype):
    """Raises as an assignment does. Here NumPy would store what the processor makes of a number out of range."""
    return values if isinstance(values, complex) else np.asarray(values, dtype)


CASES = [
    *each("xp.{}((m, n), dtype=dtype, device=device), xp.{}(n)", "zeros ones", **SHAPE),
    Case("x = xp.empty((m, n), dtype=dtype, device=device); x.shape, x.dtype", **SHAPE),
    *each("xp.{}(x), xp.{}(x, dtype='int8', shape=(2, 1), device=device)", "zeros_like ones_like", **MATRIX),
    Case("xp.full((2, n), x, device=device)", x="n", **MOVES),
    Case(
        "xp.full(n, k, dtype=dtype)", theirs="np.full(n, fitting(k, dtype), dtype)", k=NUMBERS, fitting=fitting, **SHAPE
    ),
    Case("xp.full_like(x, k)", theirs="np.full_like(x, fitting(k, x.dtype))", k=NUMBERS, fitting=fitting, **TARGET),
    Case("xp.full_like(x, 3, dtype='float16', shape=2, device=device)", **MATRIX),
    Case("xp.eye(m, n, k=k, dtype=dtype, device=device), xp.eye(m, M=2)", k=[0, 1, -2, 99], **SHAPE),
    Case("xp.identity(n, dtype=dtype, device=device)", theirs="np.identity(n, dtype)", **SHAPE),
    Case("xp.tri(m, M=n, k=k, dtype=dtype, device=device)", theirs="np.tri(m, n, k, dtype)", k=[0, 1, -2, 99], **SHAPE),
    Case("xp.arange(ends[0], stop=ends[1], step=ends[2], dtype=dtype, device=device)", ends=RANGES, scale="largest"),
    Case("xp.arange(*ends)", ends=RANGES + [(0, 1, np.inf)], dtypes="float64", scale="largest"),
    Case(
        "xp.linspace(x, y, num=k, endpoint=flag, device=device)",
        x="n",
        y="",
        k=[5, 1, 0, 2, 8],
        flag=[True, False],
        scale="np.maximum(abs(x), abs(y))",
    ),
    Case("xp.linspace(x, 3, 5, flag, retstep=True, axis=-1)", x=Operand("n", values="ordinary"), flag=[True, False]),
    Case("xp.linspace(1, 100, n, dtype=dtype)", lengths={"n": (2, 12, 34)}),
    Case(
        "xp.logspace(x, y, num=4, endpoint=flag, base=base)",
        x="n",
        y="",
        flag=[True, False],
        base=[10.0, 2, 0.5],
        dtypes=REAL,
        ulps=64,
    ),
    Case(
        "xp.logspace(0, 2, n, dtype=dtype, device=device)",
        theirs="np.logspace(0, 2, n, dtype=dtype)",
        lengths={"n": (3, 7)},
    ),
    Case(
        "xp.meshgrid(x, y, indexing=order, sparse=flag)",
        x="m",
        y="n",
        order=["xy", "ij", "ij"],
        flag=[False, True],
        **MOVES,
    ),
    Case("xp.asarray(x, dtype='complex128', device=device, copy=True), xp.asarray([x, x])", **MATRIX),
    Case("xp.array(x, dtype=dtype, copy=True, ndmin=3, device=device)", theirs="np.array(x, dtype, ndmin=3)", **MATRIX),
    Case("xp.asarray(k, dtype)", k=NUMBERS + LISTS, ulps=0),
    Case("xp.asarray([x[0], k])", x=Operand("2", fixed=True), k=NUMBERS, **MOVES),
    Case("xp.ascontiguousarray(x, dtype='complex128')", **MATRIX),
    *each(
        "xp.{}(x)",
        "copy ravel matrix_transpose atleast_1d atleast_2d flipud fliplr shape ndim iscomplexobj isrealobj",
        **MATRIX,
    ),
    Case("xp.size(x, axis=axis)", axis=[None, 0, -1, 2], **MATRIX),
    Case("xp.reshape(x, shape=shape, copy=True)", shape=[-1, (-1, 2), (1, -1, 1), (-1, -1)], **MATRIX),
    Case("xp.permute_dims(x, axes=axes)", axes=[None, (1, -1, 0), (0, 0, 1), (0, 1)], **CUBE),
    Case("xp.swapaxes(x, 0, axis)", axis=[-1, 1, 0, 3], **CUBE),
    Case("xp.moveaxis(x, source, destination)", source=[0, (0, 1), 3], destination=[-1, (2, 0), 0], **CUBE),
    Case("xp.squeeze(x, axis=axis)", x=Operand("1 n 1", fixed=True), axis=[None, 0, (0, -1), 1], **MOVES),
    *each("xp.{}(x, axis=axis)", "expand_dims flip", axis=[0, -1, (0, 1), 3], **MATRIX),
    Case("xp.rot90(x, k=turns, axes=axes)", turns=[1, 2, -1, 4], axes=[(0, 1), (2, 0), (1, 1)], **CUBE),
    Case("xp.broadcast_to(x, (2, m, n))", x="m 1", **MOVES, lengths={"n": (1, 3)}),
    Case("xp.broadcast_arrays(x, y), xp.broadcast_shapes(xp.shape(x), (n,), 1)", x="m 1", y="n", **MOVES),
    Case(
        "xp.sliding_window_view(x, window, axis=axis)",
        theirs="np.lib.stride_tricks.sliding_window_view(x, window, axis)",
        window=[(2, 3), 2, 0],
        axis=[None, 0, -1],
        **MATRIX,
    ),
    Case("xp.diagonal(x, offset=offset, axis1=-1, axis2=axis)", offset=[0, 1, -2, 99], axis=[0, 1, 2], **CUBE),
    *each("xp.{}(x, k=k)", "diag tril triu", k=[0, 1, -2, 99], **MATRIX),
    *each("xp.{}(x, 1)", "diag tril", x="n", **MOVES),
    Case("xp.unstack(x, axis=axis)", axis=[0, -1], **MATRIX),
    *each("xp.{}(x, cuts, axis=axis)", "split array_split", cuts=[2, (1, 3), (3, -1, 1), 0], axis=[0, -1, 1], **MATRIX),
    *each("xp.{}([x, y, x], axis=axis)", "concat stack", y="m n", axis=[0, -1, 2], **MATRIX),
    Case("xp.concat([x, y] * 3, axis=None), xp.concat([x, 1, 0.5], axis=None)", y=Operand("k", fixed=True), **TARGET),
    *each("xp.{}([x, y])", "hstack vstack dstack column_stack", x="n", y="n", **MOVES),
    Case("xp.append(x, y, axis=axis)", y="k n", axis=[None, 0], **MATRIX),
    Case("xp.append(x, k), xp.hstack([x, k]), xp.diff(x, prepend=k)", x="n", k=NUMBERS, **MOVES),
    Case("xp.roll(x, shift, axis=axis)", shift=[1, -13, (1, 2)], axis=[None, 0, (0, 1)], **MATRIX),
    Case("xp.tile(x, reps)", reps=[2, (2, 1, 3), 0], **MATRIX),
    Case("xp.repeat(x, k, axis=axis)", k=[2, 0, 1, 3], axis=[None, 0, -1], **MATRIX),
    Case("xp.repeat(x, counts)", x="n", counts=Operand("n", dtypes="bool uint8 int64", values="ordinary"), **MOVES),
    Case("xp.kron(x, y)", x="m n", y="k"),
    Case(
        "xp.pad(x, widths, mode=mode)",
        widths=[2, (0, 11), ((1, 0), (2, 3))],
        mode=["constant", "edge", "reflect", "symmetric", "wrap"],
        **MATRIX,
    ),
    Case(
        "xp.pad(x, 1, constant_values=k)",
        theirs="np.pad(x, 1, constant_values=fitting(k, x.dtype))",
        k=NUMBERS + LISTS,
        fitting=fitting,
        **TARGET,
    ),
    Case(
        "xp.delete(x, places, axis=axis)",
        places=[1, (0, -1, 0), slice(None, None, 2), 99],
        axis=[None, 0, -1],
        **MATRIX,
    ),
    Case(
        "xp.insert(x, places, y, axis=axis)",
        y="",
        places=[1, (0, -1, 0), slice(0, 2), 99],
        axis=[None, 0, -1],
        **CASTING,
    ),
    Case("xp.insert(x, 0, k)", x="n", k=NUMBERS + LISTS, **MOVES),
    Case("x[key]", key=[-1, np.s_[::-2, 1:], np.s_[..., None, 0], 9, np.s_[[0, -1], [1, 0]], np.s_[0, 0, 0]], **TARGET),
    Case("x[i], x[:, i], x[x != 0]", i=INDICES, **TARGET),
    Case(
        "xp.take(x, i, axis=axis, mode=mode)", i=FAR_INDICES, axis=[None, 0], mode=["raise", "wrap", "clip"], **MATRIX
    ),
    Case(
        "xp.take_along_axis(x, i[None], axis=-1)",
        i=Operand("k", dtypes="int8 uint8 int64", values="ordinary", fixed=True),
        **TARGET,
    ),
    *each("xp.{}(x)", "nonzero flatnonzero argwhere where", **MATRIX),
    Case("xp.ravel_multi_index((i, i), (4, 7), mode=mode)", i=Operand("n", values="ordinary"), mode=["wrap", "clip"]),
    Case(
        "xp.ravel_multi_index((abs(i), 1), (10, 2)), xp.unravel_index(abs(i), (3, 4))",
        i=Operand("n", values="ordinary"),
    ),
    Case("x[key] = y; x", y="n", key=[0, np.s_[::-2], ..., [1, 0]], **CASTING),
    Case("x[i] = y; x", y="k n", i=INDICES, **CASTING),
    Case("x[key] = k; x", key=[np.s_[0, 0], np.s_[1:], [0, 1]], k=NUMBERS, **TARGET),
    Case("x[x != 0] = k; x", k=NUMBERS, **TARGET),
    Case("x[:, :2] = k; x", k=LISTS, **TARGET),
    Case("x.fill(k); x", k=NUMBERS, **TARGET),
    Case("xp.put(x, i, y, mode=mode); x", i=FAR_INDICES, y="3", mode=["raise", "wrap", "clip"], **CASTING),
    Case("xp.put(x, [0, 1], k); x", k=NUMBERS + LISTS, **TARGET),
    Case("xp.put_along_axis(x, np.array([[1, 0]]), k, axis=1); x", k=NUMBERS + LISTS, **TARGET),
]
