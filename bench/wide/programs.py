"""Whole programs, written as a NumPy user would write them, against a namespace `xp`. None changes its inputs."""

from typing import Any

import numpy as np
from calls import layer_norm, softmax
from inputs import Row, changed, indices, integers, normal, row, uniform
from portable import assign, iterate

f64 = np.float64


def heat_plate(xp: Any, start: Any) -> Any:
    """Jacobi steps on a small grid, with one insulated edge and one hot one."""

    def step(_: Any, u: Any) -> Any:
        u = assign(xp, u, np.s_[1:-1, 1:-1], 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]))
        u = assign(xp, u, 0, u[1])
        return assign(xp, u, np.s_[:, -1], 1.0)

    return iterate(xp, 500, step, start.copy())


def wave(xp: Any, start: Any) -> Any:
    """Leapfrog steps on a large periodic grid."""

    def step(_: Any, state: Any) -> Any:
        u, before = state
        around = xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1)
        return 2 * u - before + 0.2 * (around - 4 * u), u

    return iterate(xp, 40, step, (start, start))[0]


def burgers(xp: Any, start: Any) -> Any:
    """A pseudo-spectral solver, which loops over transforms of one size."""
    n = start.shape[0]
    k = xp.arange(n // 2 + 1, dtype=f64)
    damping = xp.exp(-1e-5 * k**2)

    def step(_: Any, spectrum: Any) -> Any:
        u = xp.fft.irfft(spectrum, n)
        return (spectrum - 0.5e-4j * k * xp.fft.rfft(u * u)) * damping

    return xp.fft.irfft(iterate(xp, 60, step, xp.fft.rfft(start)), n)


def k_means(xp: Any, points: Any) -> Any:
    clusters = xp.arange(12)

    def step(_: Any, centres: Any) -> Any:
        nearest = ((points[:, None] - centres[None]) ** 2).sum(axis=2).argmin(axis=1)
        members = (nearest[:, None] == clusters).astype(points.dtype)
        return members.T @ points / members.sum(axis=0)[:, None]

    return iterate(xp, 10, step, points[:12])


def logistic_regression(xp: Any, x: Any, noise: Any) -> Any:
    labels = (x[:, 0] - x[:, 1] + noise > 0).astype(x.dtype)

    def step(_: Any, weights: Any) -> Any:
        error = 1 / (1 + xp.exp(-(x @ weights))) - labels
        return weights - 0.5 * (x.T @ error / x.shape[0] + 1e-3 * weights)

    return iterate(xp, 50, step, xp.zeros(x.shape[1], x.dtype))


def n_body(xp: Any, start: Any, masses: Any) -> Any:
    def step(_: Any, state: Any) -> Any:
        positions, velocities = state
        apart = positions[None] - positions[:, None]
        pull = masses * ((apart**2).sum(axis=2) + 0.01) ** -1.5
        velocities = velocities + 1e-3 * (apart * pull[:, :, None]).sum(axis=1)
        return positions + 1e-3 * velocities, velocities

    return iterate(xp, 3, step, (start, xp.zeros_like(start)))


def mlp(xp: Any, x: Any, first: Any, second: Any, last: Any, gain: Any, bias: Any) -> Any:
    for weights in (first, second):
        x = xp.maximum(layer_norm(xp, x @ weights, gain, bias), 0)
    return softmax(xp, x @ last / 16)


def attention(xp: Any, q: Any, k: Any, v: Any) -> Any:
    at = xp.arange(q.shape[1])
    scores = q @ k.transpose(0, 2, 1) / q.shape[2] ** 0.5
    return softmax(xp, xp.where(at[:, None] >= at, scores, -1e9)) @ v


def conjugate_gradients(xp: Any, b: Any) -> Any:
    """Solves a screened Poisson equation without forming its matrix."""

    def apply(u: Any) -> Any:
        wide = xp.pad(u, 1)
        return 4.1 * u - wide[2:, 1:-1] - wide[:-2, 1:-1] - wide[1:-1, 2:] - wide[1:-1, :-2]

    def step(_: Any, state: Any) -> Any:
        x, residual, direction, squared = state
        image = apply(direction)
        length = squared / (direction * image).sum()
        residual = residual - length * image
        now = (residual * residual).sum()
        return x + length * direction, residual, residual + now / squared * direction, now

    return iterate(xp, 50, step, (xp.zeros_like(b), b, b, (b * b).sum()))[0]


def game_of_life(xp: Any, start: Any) -> Any:
    def step(_: Any, cells: Any) -> Any:
        column = cells + xp.roll(cells, 1, 0) + xp.roll(cells, -1, 0)
        around = column + xp.roll(column, 1, 1) + xp.roll(column, -1, 1) - cells
        return ((around == 3) | ((around == 2) & (cells == 1))).astype(np.uint8)

    return iterate(xp, 50, step, start)


def barrier_option(xp: Any, shocks: Any) -> Any:
    """Monte Carlo paths. The shocks are an input, so that every library follows the same paths."""

    def step(k: Any, state: Any) -> Any:
        prices, highest = state
        prices = prices * xp.exp(2e-4 + 0.025 * shocks[k])
        return prices, xp.maximum(highest, prices)

    spot = xp.full(shocks.shape[1], 100, shocks.dtype)
    prices, highest = iterate(xp, shocks.shape[0], step, (spot, spot))
    return xp.where(highest < 140, xp.maximum(prices - 100, 0), 0).mean()


def mandelbrot(xp: Any, real: Any, imaginary: Any) -> Any:
    c = (real[:, None] * 3 - 2) + 1j * (imaginary * 2 - 1)

    def step(_: Any, state: Any) -> Any:
        z, counts = state
        inside = xp.abs(z) < 2
        return xp.where(inside, z * z + c, z), counts + inside

    return iterate(xp, 40, step, (xp.zeros_like(c), xp.zeros(c.shape, np.float32)))[1]


def page_rank(xp: Any, sources: Any) -> Any:
    """Each page has the same number of links to it, from the pages in its row."""

    def step(_: Any, rank: Any) -> Any:
        rank = 0.85 * (rank * weights)[sources].sum(axis=1) + 0.15 / rank.size
        return rank / rank.sum()

    weights = 1 / (1 + sources[:, 0] % 20).astype(f64)
    return iterate(xp, 20, step, xp.full(sources.shape[0], 1 / sources.shape[0], f64))


def oscillators(xp: Any, start: Any) -> Any:
    """Midpoint steps for a few coupled phases, so that the cost of a call is all that counts."""

    def slope(phases: Any) -> Any:
        return start + 0.5 * (xp.sin(phases).mean() * xp.cos(phases) - xp.cos(phases).mean() * xp.sin(phases))

    return iterate(xp, 200, lambda _, phases: phases + 0.01 * slope(phases + 0.005 * slope(phases)), start)


def robust_scaling(xp: Any, table: Any) -> Any:
    """Scales columns by their median deviation, and counts each row's outliers."""
    deviations = xp.abs(table - xp.median(table, axis=0))
    scores = deviations / xp.median(deviations, axis=0)
    return xp.minimum(scores, 3).mean(axis=0), (scores > 4).astype(table.dtype).mean(axis=1)


def layer(*shape: int) -> Any:
    return normal(*shape, along=None)


PROGRAMS: dict[str, Row] = {
    "heat_plate": row(heat_plate, uniform(200, 200, dtype=f64, along=None)),
    "wave": row(wave, normal(2_001, 2_003)),
    "burgers": row(burgers, changed(normal(3_000, dtype=f64, along=None), lambda u: u / 10)),
    "k_means": row(k_means, normal(200_003, 7, dtype=f64)),
    "logistic_regression": row(logistic_regression, normal(200_003, 61), normal(200_003)),
    "n_body": row(n_body, normal(3_001, 3), uniform(3_001)),
    "mlp": row(mlp, normal(8_191, 785), layer(785, 500), layer(500, 500), layer(500, 10), layer(500), layer(500)),
    "attention": row(attention, *[normal(24, 777, 48)] * 3),
    "conjugate_gradients": row(conjugate_gradients, normal(1_001, 999, dtype=f64)),
    "game_of_life": row(game_of_life, integers(2, 2_001, 3_001, dtype=np.uint8)),
    "barrier_option": row(barrier_option, normal(63, 400_009, along=1)),
    "mandelbrot": row(mandelbrot, uniform(1_001, dtype=f64), uniform(1_203, dtype=f64, along=None)),
    "page_rank": row(page_rank, indices(300_007, 300_007, 11)),
    "oscillators": row(oscillators, normal(101, dtype=f64, along=None)),
    "robust_scaling": row(robust_scaling, normal(100_003, 53)),
}
