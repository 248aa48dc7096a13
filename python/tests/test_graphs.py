"""Random expression graphs against NumPy. Their numbers are integers, or floats that hold them, so results are exact."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import treadle as td


def like(xp, b, a):
    """b's items, repeated to a's shape."""
    return xp.reshape(xp.ravel(b)[np.arange(a.size) % b.size], a.shape) if b.size else xp.zeros_like(a)


def assigned(a, subscript, values):
    a = a.copy()
    a[subscript] = values
    return a


# Each takes the module, two earlier arrays and a small number.
STEPS = {
    "add": lambda xp, a, b, k: a + like(xp, b, a),
    "scale": lambda xp, a, b, k: a * k % 11,
    "square": lambda xp, a, b, k: a * a % 13 - a,
    "where": lambda xp, a, b, k: xp.where(a > k, a, like(xp, b, a)),
    "centre": lambda xp, a, b, k: (a - xp.sum(a, axis=k % a.ndim, keepdims=True, dtype=a.dtype)) % 17,
    "sum": lambda xp, a, b, k: xp.sum(a, axis=k % a.ndim, keepdims=True, dtype=a.dtype) % 19 + 1,
    "total": lambda xp, a, b, k: (a + xp.sum(b, dtype=a.dtype)) % 23,
    "cumsum": lambda xp, a, b, k: xp.cumsum(a, axis=k % a.ndim, dtype=a.dtype) % 29,
    "mask": lambda xp, a, b, k: a[a % 3 != k % 3],
    "masks": lambda xp, a, b, k: a[(mask := a > k)] - (a * 2)[mask],
    "sort": lambda xp, a, b, k: xp.sort(a, axis=k % a.ndim),
    "transpose": lambda xp, a, b, k: xp.moveaxis(a, 0, -1),
    "slice": lambda xp, a, b, k: a[k % 2 :, ...][..., :: 1 + k % 3],
    "flip": lambda xp, a, b, k: xp.flip(a, axis=k % a.ndim),
    "ravel": lambda xp, a, b, k: xp.ravel(a),
    "item": lambda xp, a, b, k: xp.ravel(a)[k % 2 :][:1],
    "fold": lambda xp, a, b, k: xp.reshape(xp.ravel(a)[: a.size // 2 * 2], (2, a.size // 2)),
    "outer": lambda xp, a, b, k: a[..., None] - xp.ravel(b)[:2] if a.ndim < 3 else a,
    "difference": lambda xp, a, b, k: a[1:] - a[:-1],
    "roll": lambda xp, a, b, k: xp.roll(a, k),
    "join": lambda xp, a, b, k: xp.concatenate([xp.ravel(a), xp.ravel(b)]),
    "assign": lambda xp, a, b, k: assigned(a, slice(None, None, 2), a[::-2] + k),
    "clear": lambda xp, a, b, k: assigned(a, a > k, k),
    "evaluate": lambda xp, a, b, k: (xp is td and td.eval(a)) or a,
}
STEP = st.tuples(st.sampled_from(sorted(STEPS)), st.integers(1, 3), st.integers(1, 9), st.integers(0, 5))


def results(xp, first, steps):
    arrays = [first]
    for name, a, b, k in steps:
        arrays.append(STEPS[name](xp, arrays[-min(a, len(arrays))], arrays[-min(b, len(arrays))], k))
    return arrays[-1], arrays[len(arrays) // 2]


@pytest.mark.parametrize("fuses", [True, False])
def test_random_graphs_give_numpys_results(device, fuses, request):
    examples = request.config.getoption("graphs") * (10 if device == "interpreter" else 1)

    @settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(
        st.lists(STEP, min_size=4, max_size=12),
        st.sampled_from([(7,), (3, 5), (2, 3, 4), (1,), (0, 3), (37, 70)]),
        st.sampled_from(["int32", "int8", "float32"]),
    )
    def check(steps, shape, dtype):
        x = np.random.default_rng(0).integers(-5, 9, shape).astype(dtype)
        ours = results(td, td.asarray(x, device=device), steps)
        td.eval(*ours)
        for got, wanted in zip(ours, results(np, x, steps), strict=True):
            np.testing.assert_array_equal(np.asarray(got), wanted, strict=True)

    td.set_fusion(fuses)
    check()
