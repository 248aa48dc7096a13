"""Sparse arrays on the device, with SciPy's names: CSR, CSC and COO.

A = treadle.sparse.csr_array(scipy_matrix)
x, info = treadle.sparse.linalg.cg(A, A @ y)
"""

from treadle.sparse import linalg as linalg
from treadle.sparse._construction import *
from treadle.sparse._formats import *
