"""Products, norms, factorisations, statistics, polynomials and special functions."""

import ctypes
import functools

import numpy as np

import treadle as td
from sweep import COMPLEX, INEXACT, INTEGERS, REAL, Case, Operand, each

SMALL = {"m": range(2, 6), "n": range(2, 6)}


def dominant(a):
    """Well conditioned at any scale: the diagonal is the first item, and the rest is small beside it."""
    if a.size == 0 or a.dtype.kind not in "fc":
        return np.triu(a.astype(bool), 1) + np.eye(a.shape[-1], dtype=a.dtype)
    side = a.shape[-1]
    pattern = np.eye(side) + np.nan_to_num(np.sign(a.real)) / (4 * side) * (1 - np.eye(side))
    return (pattern * np.where(a[..., :1, :1] == 0, 1, a[..., :1, :1])).astype(a.dtype)


def hermitian(a):
    """The same, and positive definite."""
    a = dominant(a)
    if a.dtype.kind not in "fc":
        return np.eye(a.shape[-1], dtype=a.dtype) + a * False
    return np.where(
        np.eye(a.shape[-1], dtype=bool), abs(a.real), (np.tril(a) + np.tril(a).conj().mT) * (a.real != 0) / 4
    )


def gauss_jordan(a, b=None):
    """The determinants and the solutions, or inverses, in long double, which NumPy's own functions refuse."""
    side = a.shape[-1]
    b = np.eye(side) if b is None else b
    rows = np.concatenate([a, np.broadcast_to(b, (*a.shape[:-1], b.shape[-1]))], -1)
    rows, determinant = rows.astype(np.result_type(rows, np.longdouble)), np.ones(a.shape[:-2])
    for k in range(side):
        determinant, pivot_row = (
            determinant * rows[..., k, k],
            rows[..., k : k + 1, :] / rows[..., k : k + 1, k : k + 1],
        )
        rows -= rows[..., k : k + 1] * pivot_row
        rows[..., k : k + 1, :] = pivot_row
    return determinant, rows[..., side:]


def from_libm(name):
    function = getattr(ctypes.CDLL("libm.so.6"), name)
    function.argtypes, function.restype = [ctypes.c_double], ctypes.c_double
    return np.vectorize(function, "d")


def horner(p, x):
    """NumPy's starts with 0 * x, which is NaN at infinity."""
    return functools.reduce(lambda total, coefficient: total * x + coefficient, p[1:], np.zeros_like(x) + p[:1].sum())


def chord(x, knots, y):
    """The interpolation between the knots in long double, in which NumPy's does not work."""
    x, knots, y = (v * np.longdouble(1) for v in (x, knots, y))
    k = np.clip(np.searchsorted(knots, x, "right") - 1, 0, len(knots) - 2)
    return y[k] + (x - knots[k]) / (knots[k + 1] - knots[k]) * (y[k + 1] - y[k])


def positive(weights):
    """Weights that sum to 0 are an error, but of another class than NumPy's."""
    sizes = abs(weights) if weights.dtype.kind in "fc" else weights % 16
    return sizes if sizes.any() else sizes + 1


def short_of_the_limit(a):
    return a * a.dtype.type(0.875) if a.dtype.kind in "fc" else a


def ascending(a):
    return np.sort(np.where(np.isnan(a), np.inf, a).astype(a.dtype))


def on_host(expression, /, **options):
    """LAPACK's work is a fallback."""
    return decomposed(f"strict(False); {expression}", strict=td.set_strict, **options)


def decomposed(expression, /, **options):
    """It refuses infinity and NaN, for which NumPy may instead give NaN or never return."""
    return Case(expression, without="nonfinite " + options.pop("without", ""), lengths=SMALL, **options)


def summed(expression, /, **options):
    """A sum of products is judged against that of their sizes. At the limits, its order decides whether it overflows."""
    sizes = f"x, y, z = (abs(v) for v in (x, y, locals().get('z', 0))); {expression}"
    return Case(expression, scale=sizes, without="limits", **options)


def eliminated(expression, exact, /, **options):
    defaults = {"x": REGULAR, "scale": "largest", "ulps": 32}
    return Case(expression, exact=exact, solved=gauss_jordan, lengths=SMALL, **(defaults | options))


REGULAR = Operand("2 n n", then=dominant)
LAPACK_TYPES = "float32 float64 " + COMPLEX
WEIGHTS = Operand("n", then=positive, fixed=True)

PRODUCTS = [
    summed("xp.matmul(x, y)", x="2 m k", y="k n"),
    summed("x @ y", x="17 k", y="k 18"),
    summed("x @ y, y @ y", x="m k", y="k"),
    summed("xp.dot(x, y)", x="2 m k", y="k n"),
    summed("xp.inner(x, y)", x="m k", y="n k"),
    summed("xp.outer(x, y)", x="m 2", y="n"),
    summed("xp.linalg.outer(x, y)", x="m", y="n"),
    summed("xp.tensordot(x, y, axes)", x="m n k", y="n k", axes=[2, 0, ([2], [1])]),
    summed("xp.einsum(text, x, y)", x="m n", y="n n", text=["ij,jk", "ij,jj->i", "...j,kj->k...", "ij,kl->k"]),
    summed("xp.einsum(text, x, y, z)", x="n", y="n n", z="n", text=["i,ij,j", "i,ii,i->i", "i,ij,k->k"]),
    Case(
        "xp.einsum('ij,j', x, y, dtype=complex, optimize=True)",
        x="m n",
        y="n",
        without="limits",
        scale="abs(x) @ abs(y)",
        exact="x @ y",
    ),
    Case("xp.linalg.diagonal(x, offset=k)", x="2 m n", k=[0, 1, -2], ulps=0),
    Case("xp.cross(x, y, axis=axis)", x="3 n 3", y="3 1 3", axis=[0, -1], scale="abs(x).max(initial=0) * abs(y).max()"),
    Case("xp.trace(x, k, 2, 0), xp.linalg.trace(x, offset=k)", x="m 2 n", k=[0, 1, -1], scale="abs(x).max(initial=0)"),
    Case(
        "xp.trace(x, dtype=wide), xp.linalg.trace(x, dtype=wide)",
        x="n n",
        wide=["float64", "complex128"],
        scale="abs(x).max(initial=0)",
    ),
    # A matrix product is not scaled, so which items overflow depends on the order of the factors.
    Case(
        "xp.linalg.matrix_power(x, k)",
        x="2 n n",
        k=[0, 1, 2, 3],
        without="scattered limits",
        scale="np.linalg.matrix_power(abs(x), k)",
    ),
]

NORMS = [
    Case(
        "xp.linalg.norm(x, keepdims=keep)",
        exact="np.linalg.norm(x * np.longdouble(1), keepdims=keep)",
        x="m n 2",
        keep=[False, True],
    ),
    Case(
        "xp.linalg.vector_norm(x, axis=axis, ord=order, keepdims=keep)",
        exact="np.linalg.vector_norm(x * np.longdouble(1), axis=axis, ord=order, keepdims=keep)",
        x="m 2 n",
        axis=[None, 0, (0, 2), -1],
        order=[2, 1, 3, np.inf, -np.inf, 0, -1, 0.5, -2.5],
        keep=[False, True],
        ulps=16,
    ),
    Case("xp.linalg.norm(x, order, (2, 0))", x="m 2 n", order=["fro", 1, -1, np.inf, -np.inf]),
    decomposed("xp.linalg.matrix_norm(x, ord=order, keepdims=True)", x="2 m n", order=["nuc", 2]),
    decomposed(
        "xp.linalg.cond(x, order)",
        x=REGULAR,
        order=[None, -2, "nuc"],
        exact="np.linalg.cond(x / 4 / abs(x[..., :1, :1].real / 4).clip(abs(x[..., :1, :1].imag / 4)), order)",
        ulps=32,
    ),
    eliminated(
        "xp.linalg.cond(x, order)",
        "np.linalg.matrix_norm(x, ord=order) * np.linalg.matrix_norm(solved(x)[1], ord=order)",
        order=[1, "fro", -np.inf],
    ),
]

SOLVES = [
    eliminated("xp.linalg.det(x)", "solved(x)[0]", scale=None),
    eliminated("xp.linalg.slogdet(x)", "np.sign(solved(x)[0]), np.log(abs(solved(x)[0]))", scale="np.ones(())"),
    eliminated("xp.linalg.inv(x), xp.linalg.matrix_power(x, -1)", "solved(x)[1], solved(x)[1]"),
    eliminated("xp.linalg.solve(x, y)", "solved(x, y)[1]", y="n m"),
    # SciPy has types of its own for what is not f32 or f64, and refuses what is not finite.
    eliminated(
        "sp.linalg.solve_triangular(x, y, trans, lower)",
        "solved((lambda a: [a, a.T, a.T.conj()][trans])(np.tril(x) if lower else np.triu(x)), y)[1]",
        x=Operand("n n", then=dominant, fixed=True),
        y=Operand("n m", fixed=True),
        trans=[0, 1, 2],
        lower=[False, True],
        dtypes=LAPACK_TYPES,
        without="nonfinite",
    ),
    Case(
        "sp.linalg.lu(x, permute_l=True)",
        x=Operand("n n", then=lambda a: dominant(a)[::-1], fixed=True),
        dtypes=LAPACK_TYPES,
        without="nonfinite limits",
        scale="largest",
    ),
    Case(
        "order, lower, upper = sp.linalg.lu(x, p_indices=True); order.astype(int), lower, upper",
        x=Operand("n n", then=lambda a: dominant(a)[::-1], fixed=True),
        dtypes=LAPACK_TYPES,
        without="nonfinite limits",
        scale="largest",
    ),
    Case(
        "sp.linalg.solve_triangular(x / 8, y, unit_diagonal=True)",
        x=Operand("n n", values="ordinary", fixed=True),
        y=Operand("n m", fixed=True),
        dtypes=LAPACK_TYPES,
        without="nonfinite limits",
        scale="largest",
        ulps=32,
    ),
    *each(
        "sp.linalg.{}(x, atol=atol, rtol=rtol)",
        "issymmetric ishermitian",
        x=Operand("2 2", fixed=True),
        atol=[2.1, None, 0.1],
        rtol=[None, 0.9, 3.1],
        dtypes=LAPACK_TYPES,
        without="nonfinite limits",
    ),
    # Reference LAPACK refuses NaN, as Treadle does, and OpenBLAS lets it through.
    Case(
        "xp.linalg.cholesky(x, upper=upper)",
        x=Operand("2 n n", then=hermitian),
        upper=[False, True],
        without="nonfinite",
        scale="largest",
    ),
    *each(
        "np.array(sp.linalg.{}(x)).astype(int)",
        "issymmetric ishermitian bandwidth",
        x=Operand("n n", then=lambda a: np.triu(a, -1) * (a == a.T), fixed=True),
        dtypes=LAPACK_TYPES + "int32",
        without="nonfinite",
    ),
]

DECOMPOSITIONS = [
    decomposed("xp.linalg.qr(x, mode)", x="m n", mode=["reduced", "complete", "r"], scale="largest"),
    decomposed("xp.linalg.svdvals(x), xp.linalg.svd(x, full).S", x="2 m n", full=[True, False], scale="largest"),
    # One rounding would take a value that is the greatest float to infinity.
    decomposed(
        "xp.linalg.eigvalsh(x, half), xp.linalg.eigh(x, half)[0]",
        x=Operand("2 n n", then=short_of_the_limit),
        half=["L", "U"],
        scale="largest",
    ),
    on_host("xp.sort(abs(xp.linalg.eigvals(x)))", x=Operand("n n", then=hermitian), scale="largest", ulps=32),
    # NumPy gives NaN if the size of a complex item overflows, so the reference scales the matrix first.
    decomposed(
        "xp.linalg.svd(x, compute_uv=False)",
        exact="k = 64 if abs(x / 2).max(initial=0) > 1e300 else 1; np.linalg.svd(x / k, compute_uv=False) * k",
        x="m n",
        scale="largest",
    ),
    on_host(
        "values, vectors = xp.linalg.eig(x); xp.sort(abs(values)), vectors.shape",
        x=Operand("n n", then=hermitian),
        scale="largest",
        ulps=32,
    ),
    # The residuals of these do not depend on the signs of the vectors.
    decomposed(
        "u, s, vh = xp.linalg.svd(x, False); u * s[..., None, :] @ vh",
        x="2 m n",
        exact="x",
        dtypes=LAPACK_TYPES,
        without="limits",
        scale="largest",
        ulps=32,
    ),
    decomposed(
        "values, vectors = xp.linalg.eigh(x, half); vectors * values[..., None, :] @ vectors.conj().mT",
        x=Operand("2 n n", then=hermitian),
        half=["L", "U"],
        exact="x",
        dtypes=LAPACK_TYPES,
        without="limits",
        scale="largest",
        ulps=32,
    ),
    decomposed(
        "r, order = xp.linalg.qr(x, 'r', pivoting=True); abs(xp.linalg.diagonal(r))",
        theirs="abs(np.diag(scipy.linalg.qr(x, pivoting=True)[1]))",
        x=Operand("m n", fixed=True),
        dtypes=LAPACK_TYPES,
        without="limits",
        scale="largest",
    ),
    # An error in an item is multiplied by that item's size.
    decomposed(
        "sp.linalg.expm(x / 8)",
        x=Operand("2 n n", values="ordinary", fixed=True),
        dtypes=LAPACK_TYPES,
        scale="largest",
        ulps=64,
    ),
    # A cutoff above the smallest singular values, which drops them.
    decomposed(
        "xp.linalg.pinv(x, rtol=0.5), xp.linalg.lstsq(x, y, rcond=0.5)[0]",
        x=Operand("m n", values="ordinary"),
        y="m",
        dtypes=LAPACK_TYPES,
        without="limits",
        scale="largest",
        ulps=256,
    ),
    # NumPy refuses f16 unless it is empty.
    decomposed(
        "xp.linalg.pinv(x, rcond)",
        x=REGULAR,
        rcond=[None, 1e-3],
        exact="solved(x)[1]",
        solved=gauss_jordan,
        theirs="np.linalg.pinv(x, rcond).astype(np.linalg.svd(x).U.dtype)",
        scale="largest",
        ulps=32,
    ),
    # NumPy's singular values overflow at the limits, and beside huge ones a fixed tolerance meets only noise.
    decomposed("xp.linalg.matrix_rank(x), xp.linalg.matrix_rank(x, rtol=0.3)", x="2 m n", without="limits"),
    decomposed("xp.linalg.matrix_rank(x, 0.3)", x="2 m n", without="limits scattered"),
    # One rounding takes a solution at the limits to infinity.
    decomposed(
        "xp.linalg.lstsq(x, y)[0]",
        without="limits",
        x=Operand("n n", then=dominant),
        y="n m",
        exact="solved(x, y)[1]",
        solved=gauss_jordan,
        scale="largest",
        ulps=32,
    ),
]

STATISTICS = [
    Case("xp.average(x, axis, returned=True)", x="m n", axis=[None, 0], without="empty", scale="abs(x).max(initial=0)"),
    Case(
        "xp.average(x, 1, w, True, keepdims=keep)",
        x="m n",
        w=WEIGHTS,
        keep=[False, True],
        without="empty",
        scale="np.average(abs(x), 1, abs(w), True, keepdims=keep)",
    ),
    Case(
        "xp.cov(x, y, ddof=ddof)",
        x="2 n",
        y="n",
        ddof=[None, 0, 2],
        scale="spread = np.diag(np.cov(x, y, ddof=ddof)) ** 0.5; np.outer(spread, spread)",
        ulps=64,
    ),
    Case(
        "xp.cov(x, None, False, True, f, w)",
        x="n 2",
        f=Operand("n", "uint8", "ordinary", lambda f: f + 1, fixed=True),
        w=WEIGHTS,
        without="empty 0-d scalar",
        scale="largest",
        ulps=64,
    ),
    Case(
        "xp.corrcoef(x, rowvar=rowvar)",
        x="m n",
        rowvar=[True, False],
        theirs="np.corrcoef(x, rowvar=rowvar).astype(np.result_type(x, float))",
        scale="largest",
        ulps=64,
    ),
    Case(
        "xp.cov(x, y, fweights=f, aweights=w), xp.corrcoef(x, y, fweights=f, aweights=w)",
        theirs="c = np.cov(x, y, fweights=f, aweights=w); spread = np.diag(c).real ** 0.5; c, c / np.outer(spread, spread)",
        x=Operand("2 6", values="ordinary", fixed=True),
        y=Operand("6", values="ordinary", fixed=True),
        f=np.array([1, 2, 1, 3, 1, 1]),
        w=np.array([0.5, 1, 2, 1, 0.25, 3]),
        dtypes=INTEGERS + INEXACT,
        scale="largest",
        ulps=64,
    ),
    Case(
        "xp.cov(x, dtype=dtype), xp.corrcoef(x, dtype=dtype)",
        x="3 n",
        dtypes=INEXACT,
        without="empty scalar",
        scale="largest",
        ulps=64,
    ),
    Case(
        "xp.interp(x, knots, y, period=period)",
        exact="np.interp(x, knots, y / 4, period=period) * 4",
        x=Operand("m", "float64 int8", "ordinary"),
        knots=np.array([5.5, -1, 0.25]),
        y="3",
        period=[4, -3],
        scale="abs(y)[np.isfinite(y)].max(initial=0)",
    ),
    Case(
        "xp.interp(x, knots, y, left, right)",
        exact="chord(x, knots, y)",
        chord=chord,
        x=Operand("m 3", REAL),
        knots=Operand("n", REAL, then=ascending),
        y="n",
        left=[None, -1],
        right=[None, np.inf, 2],
        scale="abs(y)[np.isfinite(y)].max(initial=0)",
    ),
]

POLYNOMIALS = [
    Case(
        "xp.polyval(p, x)",
        exact="horner(p, x)",
        horner=horner,
        p="n",
        x="m 2",
        lengths=SMALL,
        scale="np.polyval(abs(p), abs(x))",
    ),
    Case("xp.polyder(p, order)", p="n", order=[0, 1, 3]),
    Case("xp.polyint(p, order, k)", p=Operand("n", fixed=True), order=[0, 1, 2], k=[None, 3, [1, 2]]),
    decomposed(
        "xp.polyfit(x, y, degree, rcond, w=w)",
        x=np.arange(-3, 4),
        y="7 m",
        degree=[0, 1, 2],
        rcond=[None, None, 1e-9],
        w=[None, np.arange(1, 8)],
        exact="np.polyfit(x, y / 256, degree, w=w) * 256",
        scale="abs(y).max(initial=0)",
        ulps=32,
    ),
]

REAL_ARGUMENT = {"x": "n 4", "refuses": COMPLEX, "ulps": 16}
SPECIAL = [
    *each("sp.special.{}(x)", "erf gamma", **REAL_ARGUMENT),
    # SciPy's flushes subnormal results.
    Case("sp.special.erfc(x)", exact="erfc(x)", erfc=from_libm("erfc"), **REAL_ARGUMENT),
    # SciPy's alone among these gives f32 for narrow types.
    Case(
        "sp.special.erfinv(x)",
        theirs="sp.special.erfinv(x if np.result_type(x) == 'f4' else x * np.float64(1))",
        **REAL_ARGUMENT,
    ),
    # Near its zeros on the negative axis, the error is relative to 1.
    Case(
        "sp.special.gammaln(x)", exact="lgamma(x)", lgamma=from_libm("lgamma"), scale="np.less(x, 0)", **REAL_ARGUMENT
    ),
    # SciPy's keeps the type of an empty array.
    Case("sp.special.factorial(x)", without="empty", dtypes=INTEGERS + INEXACT, **REAL_ARGUMENT),
]

CASES = PRODUCTS + NORMS + SOLVES + DECOMPOSITIONS + STATISTICS + POLYNOMIALS + SPECIAL
