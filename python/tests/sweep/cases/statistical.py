"""The special functions' edge cases, and the distributions' types, shapes and refusals. Accuracy is tested elsewhere."""

import numpy as np

from sweep import INTEGERS, Case, Operand, each

RNG = "rng = xp.random.default_rng(7); "
# SciPy takes some complex numbers, and chooses float32 for narrow integers.
TYPES = "int32 int64 float32 float64"
MODERATE = {"dtypes": TYPES, "without": "huge limits scattered"}
AT_LEAST_ONE = {"scale": "1", "ulps": 64}
SIZES = {"size": [None, (2, 3), (0, 3), 2, 3, None, 2], "dtypes": "float64"}
PARAMETERS = [0.5, (1, 0.25, 0.75), 0, -1, (1, -1, 1), 3]
# Beside a Python number, SciPy may widen float32.
VECTOR = Operand("n", fixed=True)
MATRIX = Operand("m n", fixed=True)


def described(draws):
    x = np.asarray(draws)
    return x.dtype, x.shape


def drawn(call, floats=True, **options):
    """NumPy's take no dtype."""
    ours = call[:-1] + ", dtype=dtype)" if floats else call
    theirs = f"{RNG}described(rng.{call})"
    return Case(f"{RNG}described(rng.{ours})", theirs=theirs, described=described, **SIZES | options)


CASES = [
    *each("sp.special.{}(x)", "expit logit erfcinv ndtri", x="n", dtypes=TYPES),
    *each("sp.special.{}(x)", "i0 i1 i0e i1e", x="n", dtypes=TYPES, ulps=16),
    # SciPy halves the least subnormal to 0.
    *each("sp.special.{}(x)", "k0 k1", x="n", dtypes=TYPES, ulps=16, without="limits"),
    # Far out, both libraries magnify the rounding of x / sqrt(2) by x^2.
    Case("sp.special.ndtr(x)", x="n", dtypes=TYPES, ulps=2048),
    *each("sp.special.{}(x)", "digamma j0 j1 y0 y1", x="n", **MODERATE, **AT_LEAST_ONE),
    *each("sp.special.{}(x, y)", "xlogy xlog1py", x=VECTOR, y=VECTOR, dtypes=TYPES),
    *each("sp.special.{}(x, y)", "gammainc gammaincc", x=VECTOR, y=VECTOR, **MODERATE, ulps=512),
    *each(
        # At a pole, the sign of SciPy's infinity depends on the path that it takes.
        "z = sp.special.{}(x, y); xp.where(xp.isinf(z), np.inf, z)",
        "beta betaln",
        x=VECTOR,
        y=VECTOR,
        dtypes=TYPES,
        without="huge limits scattered nonfinite tiny",
        scale="1",
        ulps=512,
    ),
    Case("xp.i0(x)", x="n", dtypes=INTEGERS + "float16 float32 float64", without="huge limits scattered", ulps=16),
    *each(
        "sp.special.{}(x, axis=axis)",
        "softmax log_softmax",
        x=MATRIX,
        axis=[None, 0, (0, 1)],
        dtypes="float32 float64",
        **AT_LEAST_ONE,
    ),
    Case(
        "sp.special.logsumexp(x, axis=axis, keepdims=flag)",
        x=MATRIX,
        axis=[None, 0, -1],
        flag=[False, True],
        dtypes=TYPES,
        # SciPy fails on an empty matrix.
        without="empty",
        **AT_LEAST_ONE,
    ),
    Case(
        "sp.special.logsumexp(x, 1, b=abs(w) + (w == w[0]))",
        x=MATRIX,
        w=Operand("n", values="zeros", fixed=True),
        dtypes="float32 float64",
        without="limits nonfinite",
        **AT_LEAST_ONE,
    ),
    *(
        drawn(f"{name}(k, size=size)", k=PARAMETERS)
        for name in ("chisquare", "pareto", "standard_gamma", "standard_t", "weibull")
    ),
    *(drawn(f"{name}(k, 2, size=size)", k=PARAMETERS) for name in ("beta", "f")),
    drawn("gamma(2, scale=k, size=size)", k=PARAMETERS),
    drawn("laplace(loc=2, scale=k, size=size)", k=PARAMETERS),
    drawn("lognormal(mean=2, sigma=k, size=size)", k=PARAMETERS),
    drawn("poisson(lam=k, size=size)", False, k=PARAMETERS + [np.nan, 1e19]),
    drawn("geometric(k, size=size)", False, k=PARAMETERS),
    *(drawn(f"{name}(5, k, size=size)", False, k=PARAMETERS) for name in ("binomial", "negative_binomial")),
    drawn(
        "multinomial(k, p, size=size)",
        False,
        k=[5, (1, 2, 3), -1],
        p=[(0.5, 0.5), (0.9, 0.9, 0), (1,), ((1, 0),) * 3, (2, -1)],
    ),
    drawn("dirichlet(k, size=size)", k=[(1, 2), (1, -1), (0.5,), ((1, 2),)]),
    drawn("multivariate_normal(k, np.eye(2), size=size)", k=[(1, 2), (1, 2, 3)]),
]
