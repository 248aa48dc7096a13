"""Arrays that are handed to installed libraries. It prints the same under `python -m treadle` as without."""

import numpy as np
import pandas as pd
from einops import rearrange
from PIL import Image
from scipy import linalg, ndimage, optimize, sparse
from sklearn.preprocessing import StandardScaler

np.set_printoptions(precision=5, suppress=True)
x = np.random.default_rng(0).random((6, 4))

# Their writes land.
blurred = np.zeros((2, 6, 4))
print(ndimage.gaussian_filter(x, 1, output=blurred[1]).shape, blurred[:, 0])
scaled = x.copy()
StandardScaler(copy=False).fit_transform(scaled)
print(scaled[0], linalg.blas.daxpy(x[0], scaled[1]).shape, scaled[1])

frame = pd.DataFrame({"a": x[:, 0], "b": np.arange(6)})
frame["c"] = np.where(frame.a > 0.5, np.log(frame.a), x[:, 1])
frame.loc[x[:, 2] > 0.5, "b"] = least = -1
print(
    frame[np.arange(6) % 2 == 0].round(4),
    frame.query(f"b > @least and a > {x.min()}").shape,
    frame.agg(np.mean).round(4),
)
print(type(frame.apply(np.sort, result_type="reduce").a) is type(frame.to_numpy()))

t = np.linspace(0, 2, 20)
print(optimize.curve_fit(lambda t, k: np.exp(-k * t), t, np.exp(-1.5 * t))[0], linalg.cholesky(x.T @ x)[0])
print(sparse.diags([np.ones(3), np.ones(4)], [1, 0]).tocsr() @ x[0], rearrange(x, "(a b) c -> a (b c)", a=2).shape)
print(np.array(Image.fromarray((x * 255).astype(np.uint8)))[0])

print(sparse.linalg.splu(sparse.csc_array(x[:4])).solve(x[4]), bytearray(np.arange(2)), bytes(np.arange(2)))
print(linalg.inv(np.eye(2, dtype=np.uint8)).dtype)
for refusing in linalg.inv, linalg.norm, linalg.lu, linalg.qr, lambda b: linalg.solve(np.eye(2), b):
    try:
        refusing(np.array([[1, np.nan], [0, 1]]))
    except ValueError as error:
        print(error)

# A sparse matrix keeps its arrays, and later sorts and scales them in place.
data, columns = np.arange(1.0, 5), np.array([1, 0, 1, 0], np.int32)
matrix = sparse.csr_array((data, columns, np.arange(0, 5, 2, np.int32)))
matrix *= 2
print(sparse.linalg.spsolve(matrix, np.ones(2)), data, columns)
for item in np.nditer(data, op_flags=["readwrite"]):
    item[...] += 1
print(data)

# Items come back as NumPy's scalars, with every bit.
print([np.array([-1, 0]).astype(kind)[0] for kind in "?bBiIlL"], [np.full(2, 0.1, kind)[0] for kind in "efdFD"])
