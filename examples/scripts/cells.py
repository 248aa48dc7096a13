"""Counts the cells in a noisy, unevenly lit micrograph, which it first makes. It is plain NumPy and SciPy.

python -m treadle --report examples/scripts/cells.py [side]
"""

import sys

import numpy as np
from scipy import ndimage

side = int(sys.argv[1]) if len(sys.argv) > 1 else 4096
rng = np.random.default_rng(0)

# One cell in each square of 32 pixels, off its centre.
y, x = np.ogrid[:side, :side]
shifts = rng.uniform(-6, 6, (2, side // 32 + 1, side // 32 + 1))
distance = np.hypot(y % 32 - 16 - shifts[0][y // 32, x // 32], x % 32 - 16 - shifts[1][y // 32, x // 32])
light = 60 + 50 * x / side
image = np.clip(light + 70 * (distance < 6) + rng.normal(0, 20, (side, side)), 0, 255).astype(np.uint8)

smooth = ndimage.gaussian_filter(ndimage.median_filter(image, 3).astype(np.float64), 1.2)
flat = smooth - ndimage.uniform_filter(smooth, 65)

# Otsu's threshold parts the histogram where the variance between the two classes is greatest.
counts, edges = np.histogram(flat, 256)
share = np.cumsum(counts / flat.size)[:-1]
moment = np.cumsum(counts / flat.size * (edges[1:] + edges[:-1]) / 2)
between = (moment[-1] * share - moment[:-1]) ** 2 / (share * (1 - share))
threshold = edges[between.argmax() + 1]

mask = ndimage.binary_fill_holes(ndimage.binary_opening(flat > threshold, iterations=2))
labels, found = ndimage.label(mask)
cells = np.arange(1, found + 1)
areas = ndimage.sum_labels(mask, labels, cells)
radii = ndimage.maximum(ndimage.distance_transform_edt(mask), labels, cells)
contrast = ndimage.mean(np.hypot(ndimage.sobel(smooth, 0), ndimage.sobel(smooth, 1)), labels, cells)
print(f"threshold {threshold:.2f}: {found} cells, of median area {np.median(areas):.1f}")
print(f"mean inner radius {radii.mean():.2f}, mean gradient within cells {contrast.mean():.2f}")
