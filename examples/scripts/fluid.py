"""Two-dimensional turbulence in a periodic box, by the pseudo-spectral method. It is plain NumPy.

python -m treadle examples/scripts/fluid.py [side] [steps]
"""

import sys
from typing import Any

import numpy as np

side = int(sys.argv[1]) if len(sys.argv) > 1 else 1024
steps = int(sys.argv[2]) if len(sys.argv) > 2 else 200
viscosity, dt = 1e-4, 1 / side

kx = np.fft.fftfreq(side, 1 / side)[:, None]
ky = np.fft.rfftfreq(side, 1 / side)[None, :]
k2 = kx**2 + ky**2
inverse_k2 = np.where(k2 > 0, 1 / np.maximum(k2, 1), 0)
# The two-thirds rule keeps products free of aliasing.
is_resolved = (np.abs(kx) < side / 3) & (ky < side / 3)


def velocity(vorticity: Any) -> tuple[Any, Any]:
    stream = vorticity * inverse_k2
    return np.fft.irfft2(1j * ky * stream), np.fft.irfft2(-1j * kx * stream)


def advection(vorticity: Any) -> Any:
    u, v = velocity(vorticity)
    return -np.fft.rfft2(u * np.fft.irfft2(1j * kx * vorticity) + v * np.fft.irfft2(1j * ky * vorticity)) * is_resolved


noise = np.fft.rfft2(np.random.default_rng(0).standard_normal((side, side)))
vorticity = noise * np.exp(-((np.sqrt(k2) - 6) ** 2) / 8) * is_resolved
vorticity *= 4 / np.fft.irfft2(vorticity).std()
half_decay = np.exp(-viscosity * k2 * dt / 2)

for step in range(1, steps + 1):
    midpoint = half_decay * (vorticity + dt / 2 * advection(vorticity))
    vorticity = half_decay * (half_decay * vorticity + dt * advection(midpoint))
    if step % max(steps // 5, 1) == 0:
        u, v = velocity(vorticity)
        energy, enstrophy = np.mean(u**2 + v**2) / 2, np.mean(np.fft.irfft2(vorticity) ** 2) / 2
        print(f"time {step * dt:.3f}: energy {energy:.6f}, enstrophy {enstrophy:.6f}")
