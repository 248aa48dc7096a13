"""SciPy's dense and sparse linear algebra, and the ways in which a script may change a matrix between its products."""

import copy

import numpy as np
import scipy.linalg
import scipy.sparse.linalg
from scipy import sparse

np.set_printoptions(precision=6, suppress=True)

dense = np.sin(np.arange(12.0) ** 2).reshape(4, 3)
square = dense.T @ dense
print(
    *scipy.linalg.qr(dense, pivoting=True), *scipy.linalg.qr(dense, mode="economic"), scipy.linalg.qr(dense, mode="r")
)
print(scipy.linalg.expm(square), scipy.linalg.cholesky(square), scipy.linalg.pinv(dense), scipy.linalg.svd(dense)[1])
print(scipy.linalg.eigh(square, eigvals_only=True), scipy.linalg.eigh(square, square + np.eye(3))[0])

side = 12_000
matrix = sparse.diags([-1.0, 4, -1], [-1, 0, 1], shape=(side, side), format="csr")
x = np.cos(np.arange(side))


def products():
    print([round(float(np.sum(y * y)), 5) for y in (matrix @ x, matrix * x, matrix.dot(x), matrix @ x)])


products()
matrix.data *= 2
products()
alias = matrix.data[5:]
products()
alias[:] += 1
products()
del alias
products()
twin = copy.copy(matrix)
twin.data[:100] = 3
products()
del twin
matrix.setdiag(9.0)
products()

for solver in sparse.linalg.cg, sparse.linalg.gmres:
    solution, info = solver(matrix + matrix.T + 9 * sparse.eye(side), x, rtol=1e-10)
    print(info, solution[:3])
steps = []
sparse.linalg.cg(matrix + matrix.T, x, callback=steps.append, maxiter=3)
print(len(steps))
