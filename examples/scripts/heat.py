"""Heat flow through a plate of varying conductivity, as a sparse system. It is plain NumPy and SciPy.

python -m treadle examples/scripts/heat.py [side] [steps]
"""

import sys

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg, eigsh

side = int(sys.argv[1]) if len(sys.argv) > 1 else 1024
steps = int(sys.argv[2]) if len(sys.argv) > 2 else 100

# Finite volumes: the flux through each face is its conductivity times the difference across it. The rim is held at 0.
difference = sparse.diags_array([1.0, -1.0], offsets=[0, -1], shape=(side + 1, side)) * (side + 1)
same = sparse.eye_array(side)
gradient = sparse.vstack([sparse.kron(difference, same), sparse.kron(same, difference)])
conductivity = np.exp(np.random.default_rng(0).normal(0, 0.5, gradient.shape[0]))
stiffness = (gradient.T @ sparse.diags_array(conductivity) @ gradient).tocsr()

y, x = np.mgrid[1 : side + 1, 1 : side + 1] / (side + 1)
source = (100 * np.exp(-((x - 0.3) ** 2 + (y - 0.6) ** 2) / 0.01)).ravel()

jacobi = sparse.diags_array(1 / stiffness.diagonal())
temperature, info = cg(stiffness, source, rtol=1e-10, M=jacobi)
print(f"steady state: status {info}, peak {temperature.max():.6f}, mean {temperature.mean():.6f}")

# The greatest eigenvalue bounds the step of the explicit method.
values, _ = eigsh(stiffness, k=1, which="LA", tol=1e-8)
dt = 1.8 / values[0]
for _ in range(steps):
    temperature = temperature - dt * (stiffness @ temperature)
print(f"after {steps} steps of {dt:.4e} with the source off: peak {temperature.max():.6f}")
