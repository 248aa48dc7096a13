"""Everyday NumPy. It prints the same under `python -m treadle` as without."""

import copy
import datetime
import hashlib
import json
import os
import pickle
import statistics
import tempfile

import numpy as np
from numpy import ma
from numpy.random import rand

np.set_printoptions(precision=6, suppress=True)
a = np.arange(6.0).reshape(2, 3)

# Seeded numbers.
np.random.seed(42)
rows, rng = np.arange(12).reshape(4, 3), np.random.default_rng(1)
np.random.shuffle(rows)
rng.shuffle(rows)
print(rand(3), repr(rows), rng.integers(5), rng.choice(rows[:, 0], 2), np.random.RandomState(0).randn(2))
rng.random(out=(filled := np.zeros(2)))
print(filled, isinstance(rng, np.random.Generator), np.random.default_rng(rng) is rng)

# Scalars and printing.
print(json.dumps({"mean": a.mean()}), datetime.timedelta(seconds=a[1, 2]), statistics.mean(a[0]), {rows[0, 0]: 1})
print([a.min(), (a > 0).sum(), a[0] @ a[1], np.sqrt(2), *a[0], *a.flat], repr(np.arange(5000).reshape(50, 100)))
print(isinstance(a, np.ndarray), type(a) == np.ndarray, isinstance(np.add, np.ufunc), np.add.reduce(a), a.tolist())

# What Treadle lacks.
print(np.datetime64("2020-01-01") + np.arange(3) * np.timedelta64(2, "D"), np.where(a > 2, "yes", "no"))
records = np.zeros(2, [("x", "f4"), ("name", "U3")])
records["x"] = a[0, :2]
print(records, a.astype(">i2").tobytes(), np.zeros(1, ">f4").dtype, np.array([1, None]), np.array([2**70]))
print(a * ma.masked_less(a, 2), np.emath.sqrt(-a[0]), np.vectorize(max)(a, 2), np.linalg.eigvals(a @ a.T))
print(np.sum(a=a, axis=0), np.zeros(shape=(1, 2), dtype=int), np.r_[1:3, a[0]], np.apply_along_axis(sum, 0, a))


class Tagged(np.ndarray):
    pass


print(type(a.view(Tagged)).__name__, isinstance(a, Tagged), np.ndarray((2,), int).shape)

# Files and bytes.
with tempfile.TemporaryDirectory() as folder:
    np.savetxt(path := os.path.join(folder, "a"), a)
    print(np.loadtxt(path))
    mapped = np.memmap(path, "f8", "w+", shape=3)
    np.add(mapped, a[1], out=mapped)
    print(mapped)
print(hashlib.md5(a).hexdigest(), pickle.dumps(a) == pickle.dumps(copy.deepcopy(a)), b"treadle" in pickle.dumps(a))

# Writes.
np.asarray(a)[0, 0] = 7
host = np.frombuffer(bytearray(8 * 5000))
np.reshape(host, (2, -1))[0, 0] = np.asarray(host)[1] = 3
print(a, host[:3])

# Errors.
with np.errstate(divide="raise"):
    for mistake in lambda: a[5], lambda: a + np.ones(2), lambda: a.sum(7), lambda: 1 / (a - 1), lambda: np.foo:
        try:
            mistake()
        except (IndexError, ValueError, FloatingPointError, AttributeError) as error:
            print(type(error).__name__, error)
