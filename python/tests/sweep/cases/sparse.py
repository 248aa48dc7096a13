"""Sparse arrays, made of dense operands with about half of their items set to 0."""

import numpy as np

from sweep import COMPLEX, INTEGERS, Case, Operand


def thinned(a):
    return np.where(np.arange(a.size).reshape(a.shape) % 7 % 2 == 0, a, np.zeros_like(a))


# SciPy has no sparse f16.
TYPES = "bool float32 float64 " + INTEGERS + COMPLEX
A, B = (Operand("m n", then=thinned, fixed=True) for _ in range(2))
FORMATS = ["csr", "csc", "coo"]


def sparse(expression, /, **options):
    """`a` is the sparse form of `x`, in each format."""
    start = "a = sp.sparse.coo_array(x).asformat(format); "
    return Case(start + expression, **({"x": A, "format": FORMATS, "dtypes": TYPES} | options))


def summed(expression, sizes, /, **options):
    """At the limits, the order of a sum decides whether it overflows."""
    return sparse(expression, scale=sizes, without="limits", **options)


CASES = [
    sparse("a.toarray(), a.T.tocsr().toarray(), a.diagonal(k)", k=[0, 1, -2], ulps=0),
    summed("a @ y", "abs(x) @ abs(y)", y=Operand("n", fixed=True)),
    summed("a.T @ y", "abs(x).T @ abs(y)", y=Operand("m k", fixed=True)),
    summed("(a @ sp.sparse.csr_array(y).T).toarray()", "abs(x) @ abs(y).T", y=B),
    summed("a.sum(axis)", "abs(x).sum(axis)", axis=[None, 0, 1]),
    sparse("(a + sp.sparse.csr_array(y[::-1])).toarray()", y=B),
    # A complex product may cancel.
    summed("(a * sp.sparse.csr_array(y[::-1])).toarray()", "abs(x) * abs(y[::-1])", y=B),
    # SciPy's is f64 if it has no entries.
    summed(
        "sp.sparse.kron(a, sp.sparse.csr_array(y), 'csr').toarray()",
        "np.kron(abs(x), abs(y))",
        y=B,
        theirs="scipy.sparse.kron(x, y, 'csr').toarray().astype(np.result_type(x, y))",
    ),
]
