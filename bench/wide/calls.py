"""Everyday NumPy calls, at sizes that are not powers of two. Each is written once, against a namespace `xp`."""

from typing import Any

import numpy as np
from inputs import Row, ascending, changed, indices, integers, normal, row, uniform, with_nans
from portable import assign, sample

N = 20_000_003
MATRIX = (4_099, 5_003)
IMAGE = (2_161, 3_841)
f16, f64, c64, u8, i16, i64 = np.float16, np.float64, np.complex64, np.uint8, np.int16, np.int64


def softmax(xp: Any, x: Any, axis: int = -1) -> Any:
    powers = xp.exp(x - x.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def layer_norm(xp: Any, x: Any, gain: Any, bias: Any) -> Any:
    return (x - x.mean(axis=-1, keepdims=True)) / xp.sqrt(x.var(axis=-1, keepdims=True) + 1e-5) * gain + bias


def layer_norm_of(width: int) -> Row:
    return row(layer_norm, normal(N // width, width), normal(width, along=None), normal(width, along=None))


def log_sum_exp(xp: Any, x: Any) -> Any:
    top = x.max(axis=1)
    return top + xp.log(xp.exp(x - top[:, None]).sum(axis=1))


def haversine(xp: Any, latitude: Any, longitude: Any) -> Any:
    across = xp.cos(latitude) * 0.62 * xp.sin((longitude - 0.2) / 2) ** 2
    return 12_742 * xp.arcsin(xp.sqrt(xp.sin((latitude - 0.9) / 2) ** 2 + across))


def long_formula(xp: Any, x: Any, y: Any, z: Any) -> Any:
    total = x
    for k in range(1, 61):
        total = total * 0.5 + (x * (1 / k) - y) * (z + k / 60)
    return total


def laplacian(xp: Any, u: Any) -> Any:
    c = slice(1, -1)
    return u[2:, c, c] + u[:-2, c, c] + u[c, 2:, c] + u[c, :-2, c] + u[c, c, 2:] + u[c, c, :-2] - 6 * u[c, c, c]


def partitioned(xp: Any, x: Any) -> Any:
    """The order on each side is open, so this gives what does not depend on it."""
    k = x.shape[-1] // 3
    parts = xp.partition(x, k, axis=-1)
    return parts[..., k], parts[..., :k].max(axis=-1)


def ten_greatest(xp: Any, x: Any) -> Any:
    places = xp.argpartition(-x, 10, axis=-1)[..., :10]
    return xp.sort(xp.take_along_axis(x, places, axis=-1), axis=-1)


def distinct_in_sample(xp: Any, items: Any) -> Any:
    """Each library has its own random numbers, so this gives what they share."""
    return (xp.diff(xp.sort(sample(xp, items, items.size // 500))) > 0).sum()


ELEMENTWISE = {
    "axpy_f64": row(lambda xp, x, y: 2.5 * x + y, normal(N, dtype=f64), normal(N, dtype=f64)),
    "bessel_i0_f64": row(lambda xp, x: xp.i0(x), normal(N // 4, dtype=f64)),
    "add_small": row(lambda xp, x, y: x + y, normal(1_001), normal(1_001)),
    "gelu_f16": row(lambda xp, x: 0.5 * x * (1 + xp.tanh(0.79788 * (x + 0.044715 * x**3))), normal(N, dtype=f16)),
    "haversine_f64": row(haversine, uniform(N // 4, dtype=f64), uniform(N // 4, dtype=f64)),
    "long_formula": row(long_formula, *[normal(N // 8)] * 3),
    "clip_to_bytes": row(lambda xp, x: xp.clip(x * 64 + 128, 0, 255).astype(u8), normal(*MATRIX)),
    "where_broadcast": row(lambda xp, x, v: xp.where(x > v, x, v * 2), normal(*MATRIX), normal(MATRIX[1], along=None)),
    "integer_division": row(lambda xp, k: k // 7 + k % 1_001, integers(2**40, N, dtype=i64)),
    "complex_magnitude": row(lambda xp, z: xp.abs(z * xp.conj(z + 1)), normal(N // 2, dtype=c64)),
    "polyval": row(lambda xp, p, x: xp.polyval(p, x), normal(9, along=None), uniform(N)),
    "outer": row(lambda xp, x, y: xp.outer(x, y), normal(MATRIX[0]), normal(MATRIX[1], along=None)),
    "channels_to_float": row(
        lambda xp, p: p.transpose(2, 0, 1).ravel().astype(np.float32) / 255, integers(256, *IMAGE, 3, dtype=u8)
    ),
    "channels_to_gray": row(
        lambda xp, p: sum(p[..., c].astype(np.float32) * w for c, w in enumerate((0.299, 0.587, 0.114))),
        integers(256, *IMAGE, 3, dtype=u8),
    ),
    "stencil_3d": row(laplacian, normal(259, 261, 263)),
    "gradient": row(lambda xp, x: tuple(xp.gradient(x)), normal(*IMAGE)),
    "diff_columns": row(lambda xp, x: xp.diff(x, axis=0), normal(*MATRIX)),
}

REDUCTIONS = {
    "sum": row(lambda xp, x: x.sum(), uniform(3 * N)),
    "sum_columns": row(lambda xp, x: x.sum(axis=0), normal(*MATRIX)),
    "sum_rows_of_3": row(lambda xp, x: x.sum(axis=1), normal(N // 3, 3)),
    "sum_tall_columns": row(lambda xp, x: x.sum(axis=0), normal(N // 14, 7, dtype=f64)),
    "mean_two_axes": row(lambda xp, x: x.mean(axis=(0, 2)), uniform(301, 67, 997)),
    "std_rows_f64": row(lambda xp, x: x.std(axis=1), normal(10_007, 1_001, dtype=f64)),
    "nanmean_columns": row(lambda xp, x: xp.nanmean(x, axis=0), with_nans(normal(*MATRIX))),
    "min_and_max_i16": row(lambda xp, k: (k.min(), k.max()), integers(30_000, 2 * N, dtype=i16)),
    "argmax": row(lambda xp, x: x.argmax(), normal(N)),
    "argmax_rows_of_10": row(lambda xp, x: x.argmax(axis=1), normal(N // 10, 10)),
    "argmin_columns": row(lambda xp, x: x.argmin(axis=0), normal(*MATRIX)),
    "any_rows": row(lambda xp, x: (x > 2.5).any(axis=1), normal(N // 37, 37)),
    "norm_rows": row(lambda xp, x: xp.linalg.norm(x, axis=1), normal(N // 129, 129)),
    "max_pool": row(lambda xp, x: x.reshape(-1, 55, 2, 55, 2).max(axis=(2, 4)), normal(1_501, 110, 110)),
    "cumsum": row(lambda xp, k: xp.cumsum(k), integers(100, N, dtype=i64)),
    "cumsum_rows": row(lambda xp, x: xp.cumsum(x, axis=1), normal(N // 301, 301)),
    "cumsum_columns": row(lambda xp, x: xp.cumsum(x, axis=0), normal(*MATRIX)),
    "cumprod_rows": row(lambda xp, x: xp.cumprod(1 + x / 100, axis=1), normal(N // 253, 253)),
    "nearest_distance": row(
        lambda xp, a, b: ((a[:, None] - b[None]) ** 2).sum(axis=2).min(axis=1),
        normal(5_003, 3),
        normal(3_001, 3, along=None),
    ),
    "manhattan_distances": row(
        lambda xp, a, b: xp.abs(a[:, None] - b[None]).sum(axis=2), normal(1_201, 50), normal(1_003, 50, along=None)
    ),
    "kernel_density": row(
        lambda xp, x, at: xp.exp(-((at[:, None] - x) ** 2) * 8).mean(axis=1), normal(50_021), normal(1_001, along=None)
    ),
}

ROWS = {
    **{f"softmax_{width}": row(softmax, normal(N // width, width)) for width in (100, 1_000, 5_001, 30_000)},
    **{f"layer_norm_{width}": layer_norm_of(width) for width in (100, 768, 5_001, 30_000)},
    "softmax_columns": row(lambda xp, x: softmax(xp, x, 0), normal(*MATRIX)),
    "z_scores": row(lambda xp, x: (x - x.mean(axis=0)) / x.std(axis=0), normal(N // 202, 101, dtype=f64)),
    "log_sum_exp": row(log_sum_exp, normal(N // 1_001, 1_001)),
}

# A final `+ 1` makes every library move the items, where Treadle would otherwise return an unevaluated view.
MOVEMENT = {
    "transpose": row(lambda xp, x: x.T.ravel() + 1, normal(*MATRIX)),
    "pack_bits": row(lambda xp, x: xp.packbits(x > 0), normal(N)),
    "pad_with_mean": row(lambda xp, x: xp.pad(x, 8, "mean"), normal(*IMAGE)),
    "add_transposed": row(lambda xp, x, y: x + y.T, normal(*MATRIX), normal(*MATRIX[::-1], along=1)),
    "permute_4d": row(lambda xp, x: x.transpose(0, 2, 3, 1).ravel() + 1, normal(61, 35, 97, 99)),
    "stack_24_last": row(lambda xp, *parts: xp.stack(parts, axis=-1), *[normal(N // 24)] * 24),
    "concat_100": row(lambda xp, *parts: xp.concatenate(parts), *[normal(100_003 + 17 * k) for k in range(100)]),
    "concat_columns": row(lambda xp, *parts: xp.concatenate(parts, axis=1), *[normal(200_003, k) for k in (3, 50, 17)]),
    "pad_constant": row(lambda xp, x: xp.pad(x, 3), normal(*MATRIX)),
    "pad_reflect": row(lambda xp, x: xp.pad(x, ((5, 5), (7, 7)), mode="reflect"), normal(*MATRIX)),
    "pad_edge_channels": row(
        lambda xp, p: xp.pad(p, ((9, 9), (9, 9), (0, 0)), mode="edge"), integers(256, *IMAGE, 3, dtype=u8)
    ),
    "roll": row(lambda xp, x: xp.roll(x, (5, -11), axis=(0, 1)), normal(*MATRIX)),
    "flip_and_stride": row(lambda xp, x: x[::-1, ::2] * 2, normal(*MATRIX)),
    "tile": row(lambda xp, x: xp.tile(x, (7, 5)) + 1, normal(601, 997)),
    "repeat_pixels": row(lambda xp, x: xp.repeat(xp.repeat(x, 3, axis=0), 3, axis=1) + 1, normal(1_081, 1_921)),
    "repeat_by_counts": row(lambda xp, x, k: xp.repeat(x, k), normal(N // 5), integers(9, N // 5), jit=False),
    "tril": row(lambda xp, x: xp.tril(x), normal(*MATRIX)),
    "gather": row(lambda xp, x, at: x[at], normal(N), indices(N, N // 4)),
    "gather_rows": row(lambda xp, x, at: x[at], normal(100_003, 97), indices(100_003, 200_003)),
    "lookup_table": row(lambda xp, t, p: t[p], normal(256, along=None), integers(256, *MATRIX, dtype=u8)),
    "take_along_rows": row(
        lambda xp, x, at: xp.take_along_axis(x, at, axis=1), normal(100_003, 101), integers(101, 100_003, 33, dtype=i64)
    ),
    "mask": row(lambda xp, x: x[x > 0.3], normal(N), jit=False),
    "mask_rows": row(lambda xp, x: x[x[:, 0] > 0], normal(N // 19, 19), jit=False),
    "nonzero": row(lambda xp, x: xp.nonzero(x > 1), normal(*MATRIX), jit=False),
    "assign_few": row(lambda xp, x, at: assign(xp, x, at, 1.5), normal(N), changed(indices(N, 999), lambda at: at[:7])),
    "assign_column": row(lambda xp, x: assign(xp, x, np.s_[:, 5], 0), normal(*MATRIX)),
    "assign_by_mask": row(lambda xp, x: assign(xp, x.copy(), x < 0, 0), normal(N), jit=False),
}

ORDERING = {
    "sort": row(lambda xp, x: xp.sort(x), normal(N // 2)),
    "sort_small_i64": row(lambda xp, k: xp.sort(k), integers(10**6, 100_003, dtype=i64)),
    "sort_rows_of_9": row(lambda xp, x: xp.sort(x, axis=1), normal(N // 18, 9)),
    "sort_rows_of_301": row(lambda xp, x: xp.sort(x, axis=1), normal(N // 602, 301)),
    "sort_columns": row(lambda xp, x: xp.sort(x, axis=0), normal(3_001, 2_003)),
    "argsort_f64": row(lambda xp, x: x[xp.argsort(x)], normal(N // 8, dtype=f64)),
    "argsort_rows": row(lambda xp, x: xp.take_along_axis(x, xp.argsort(x, axis=1), axis=1), normal(5_003, 1_001)),
    "lexsort": row(lambda xp, keys: xp.lexsort(keys), integers(1_000, 2, N // 16, along=1)),
    "median": row(lambda xp, x: xp.median(x), normal(N)),
    "median_rows_of_25": row(lambda xp, x: xp.median(x, axis=1), normal(N // 50, 25)),
    "median_rows_of_1000": row(lambda xp, x: xp.median(x, axis=1), normal(10_007, 1_000)),
    "median_of_frames": row(lambda xp, x: xp.median(x, axis=0), normal(31, 481, 641, along=1)),
    "nanmedian_columns": row(lambda xp, x: xp.nanmedian(x, axis=0), with_nans(normal(20_011, 301))),
    "percentiles_f64": row(
        lambda xp, x: xp.percentile(x, xp.asarray([1.0, 25, 50, 75, 99])), normal(N // 2, dtype=f64)
    ),
    "quantile_long_rows": row(lambda xp, x: xp.quantile(x, 0.9, axis=1), normal(101, 100_003)),
    "partition": row(partitioned, normal(N // 2)),
    "top_10": row(ten_greatest, normal(N // 2)),
    "top_10_of_rows": row(ten_greatest, normal(1_009, 10_007)),
    "searchsorted": row(lambda xp, a, x: xp.searchsorted(a, x), ascending(normal(1_000_003)), normal(N // 8)),
    "interp": row(
        lambda xp, x, at, y: xp.interp(x, at, y),
        normal(N // 4, dtype=f64),
        changed(normal(1_001, dtype=f64, along=None), np.unique),
        normal(1_001, dtype=f64, along=None),
    ),
    "unique": row(lambda xp, k: xp.unique(k), integers(10**6, N // 4), jit=False),
    "unique_counts": row(lambda xp, k: xp.unique(k, return_counts=True), integers(50_000, N // 2), jit=False),
    "unique_inverse": row(
        lambda xp, k: xp.unique(k, return_inverse=True), integers(10**5, N // 8, dtype=i64), jit=False
    ),
    "isin": row(lambda xp, k, among: xp.isin(k, among), integers(10**6, N // 4), integers(10**6, 5_003)),
    "isin_few": row(lambda xp, k, among: xp.isin(k, among), integers(100, N), integers(100, 7)),
    "bincount_weights": row(
        lambda xp, k, w: xp.bincount(k, w), integers(1_001, N // 2), uniform(N // 2, dtype=f64), jit=False
    ),
    "histogram": row(lambda xp, x: xp.histogram(x, 128, (-4, 4))[0] * 1.0, normal(N, dtype=f64)),
    "histogram_2d": row(
        lambda xp, x, y: xp.histogram2d(x, y, 64, ((-4, 4), (-4, 4)))[0], *[normal(N // 4, dtype=f64)] * 2
    ),
    "digitize": row(lambda xp, x, edges: xp.digitize(x, edges), normal(N // 2), ascending(normal(33, along=None))),
    "choice_no_replacement": row(distinct_in_sample, changed(uniform(N // 4), lambda x: np.arange(x.size))),
}

PRODUCTS = {
    "matmul": row(lambda xp, a, b: a @ b, normal(2_001, 1_503), normal(1_503, 1_777, along=None)),
    "matrix_vector_f64": row(lambda xp, a, x: a @ x, normal(*MATRIX, dtype=f64), normal(5_003, dtype=f64, along=None)),
    "batched_3x3": row(lambda xp, a, b: a @ b, *[normal(1_000_003, 3, 3)] * 2),
    "batched_4x4_vector": row(
        lambda xp, a, x: xp.einsum("bij,bj->bi", a, x), normal(N // 20, 4, 4), normal(N // 20, 4)
    ),
    "rotate_points": row(lambda xp, p, r: p @ r.T, normal(N // 4, 3), normal(3, 3, along=None)),
    "batch_of_rows": row(lambda xp, a, b: a @ b, normal(301, 203, 1, 65), normal(65, 65, along=None)),
    "row_dots": row(lambda xp, a, b: xp.einsum("ij,ij->i", a, b), *[normal(N // 130, 65)] * 2),
    "cross": row(lambda xp, a, b: xp.cross(a, b), *[normal(N // 6, 3)] * 2),
    "covariance": row(lambda xp, x: xp.cov(x, rowvar=False), normal(200_003, 41, dtype=f64)),
    "convolve_31": row(lambda xp, x, w: xp.convolve(x, w, "same"), normal(N // 2), normal(31, along=None)),
    "convolve_501_f64": row(
        lambda xp, x, w: xp.convolve(x, w, "valid"), normal(N // 10, dtype=f64), normal(501, dtype=f64, along=None)
    ),
    "rfft_rows": row(lambda xp, x: xp.fft.rfft(x, axis=1), normal(10_007, 1_000)),
    "fft_2d": row(lambda xp, z: xp.fft.fft2(z), normal(1_080, 1_920, dtype=c64)),
}

PROGRAMS: dict[str, Row] = ELEMENTWISE | REDUCTIONS | ROWS | MOVEMENT | ORDERING | PRODUCTS
