"""The kernels of examples/kernels, against NumPy and SciPy."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import scipy.linalg
import scipy.spatial

import treadle as td


def example(name):
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "examples" / "kernels" / f"{name}.py")))


def uniform(*shape):
    return np.random.default_rng(shape).random(shape, np.float32)


def test_mandelbrot(device):
    counts = td.zeros((16, 32), td.int32, device=device)
    example("mandelbrot").mandelbrot[32, 16](counts, 12)
    c = 3 * np.arange(32) / 32 - 2 + 1j * (np.arange(16)[:, None] / 8 - 1)
    z, expected = np.zeros_like(c), np.zeros(c.shape, int)
    for _ in range(12):
        expected += (inside := abs(z) <= 2)
        z[inside] = z[inside] ** 2 + c[inside]
    np.testing.assert_array_equal(counts, expected)


def test_nbody(device):
    bodies, out = uniform(150, 4), td.zeros((150, 3), td.float32, device=device)
    example("nbody").accelerations[150](out, td.asarray(bodies, device=device), 0.01)
    offsets = bodies[None, :, :3].astype(float) - bodies[:, None, :3]
    weights = bodies[:, 3] * ((offsets**2).sum(-1) + 0.01) ** -1.5
    np.testing.assert_allclose(out, (offsets * weights[..., None]).sum(1), atol=1e-3)


def test_bvh(device):
    lows, highs = uniform(63, 3), uniform(63, 3) + np.float32(0.3)
    children = np.full((63, 2), -1, np.int32)
    for node in reversed(range(31)):
        children[node] = pair = [2 * node + 1, 2 * node + 2]
        lows[node], highs[node] = lows[pair].min(0), highs[pair].max(0)
    origins, directions = uniform(2, 40, 3) - np.float32(0.25)
    counts = td.zeros(40, td.int32, device=device)
    arrays = [td.asarray(one, device=device) for one in (origins, directions, lows, highs, children)]
    example("bvh").count_hits[40](counts, *arrays)
    times = (np.stack([lows, highs])[:, None, 31:] - origins[:, None]) / directions[:, None]
    expected = (np.maximum(times.min(0).max(-1), 0) <= times.max(0).min(-1)).sum(1)
    assert counts.tolist() == expected.tolist() and expected.max() > 3


def test_spatial_hash(device):
    grid, host = example("spatial_hash"), uniform(200, 3) - np.float32(0.5)
    points, heads = td.asarray(host, device=device), td.full(61, -1, td.int32, device=device)
    links, counts = td.zeros(200, td.int32, device=device), td.zeros(200, td.int32, device=device)
    grid.insert[200](heads, links, points, 0.2)
    grid.count_neighbours[200](counts, heads, links, points, 0.2)
    np.testing.assert_array_equal(counts, scipy.spatial.KDTree(host).query_ball_point(host, 0.2, return_length=True))


def test_tridiagonal(device):
    x, lower, diagonal, upper = uniform(4, 9, 5) + np.float32([0, 0, 3, 0])[:, None, None]
    arrays = [td.asarray(one, device=device) for one in (x, lower, diagonal, upper)]
    example("tridiagonal").solve_columns[5](*arrays)
    bands = np.stack([np.roll(upper, 1, 0), diagonal, np.roll(lower, -1, 0)])
    expected = [scipy.linalg.solve_banded((1, 1), bands[..., k], x[:, k]) for k in range(5)]
    np.testing.assert_allclose(arrays[0], np.transpose(expected), atol=1e-6)
