"""Rank filters, morphology, regions and geometric transforms of images."""

import numpy as np

from sweep import COMPLEX, INTEGERS, Case, Operand, each

IMAGE = Operand("m n", fixed=True)
# SciPy refuses float16, and passes 64-bit integers through float64. Where a NaN goes depends on its algorithm.
ORDERED = {"x": IMAGE, "dtypes": "bool int8 int32 uint8 uint16 float32 float64", "without": "nonfinite", "ulps": 0}
EDGES = {"mode": ["reflect", "constant", "mirror", "nearest", "wrap"], "cval": [0, 1]}
MODE = "mode=mode, cval=cval"
CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
LOPSIDED = np.array([[1, 0, 1], [0, 1, 1]])
BOXES = {"size": [3, (2, 4), None, 4, (6, 7)], "footprint": [None, None, LOPSIDED, None, None],
         "origin": [0, (-1, 1), (0, 1), 1, 0], "axes": [None, None, (0, 1), 0, None], **EDGES}  # fmt: skip
BOX = f"size, footprint, {MODE}, origin=origin, axes=axes"
GREY = "grey_erosion grey_dilation grey_opening grey_closing white_tophat black_tophat"
DIFFERENCES = "morphological_gradient morphological_laplace"

RANKS = [
    *each(f"sp.ndimage.{{}}(x, {BOX})", f"minimum_filter maximum_filter median_filter {GREY}", **BOXES, **ORDERED),
    *each(f"sp.ndimage.{{}}(x, rank, {BOX})", "rank_filter percentile_filter", rank=[1, -1, 0, -2], **BOXES, **ORDERED),
    *each(f"sp.ndimage.{{}}(x, size, axis, {MODE}, origin=origin)", "minimum_filter1d maximum_filter1d", **ORDERED,
          size=[3, 40, 1], axis=[0, -1], origin=[1, -5, 0], **EDGES),
    *each(f"sp.ndimage.{{}}(x, {BOX})", DIFFERENCES, x=IMAGE, dtypes="uint8 int16 float32 float64", **BOXES,
          without="nonfinite limits", scale="abs(x).max(initial=1)"),
    # SciPy wraps some of an integer's sums with heights, and not others.
    *each("sp.ndimage.{}(x, None, footprint, s)", f"{GREY} {DIFFERENCES}", x=IMAGE, footprint=[None, LOPSIDED],
          s=Operand("2 3", "float32 int8", "ordinary", fixed=True), dtypes="float32 float64",
          without="nonfinite limits", scale="abs(x).max(initial=9)"),
    Case("sp.signal.medfilt(x, size)", size=[None, (1, 5), 7], **ORDERED | {"dtypes": "int8 uint16 float32 float64"}),
]  # fmt: skip

# SciPy reads an item's truth from its first byte or through float64, and neither suits every type.
FLAGS = {"x": IMAGE, "dtypes": "bool int8 int32 uint16 float32 float64"}
STRUCTURES = {"s": [None, LOPSIDED, np.ones(3), CROSS], "origin": [0, (0, 1), -1, 0], "axes": [None, None, 1, (0, 1)]}
MASK = Operand("m n", "bool", fixed=True)
BINARY = [
    Case("sp.ndimage.generate_binary_structure(ndim, reach)", ndim=[2, 3, 0, 1], reach=[1, 2, 0], dtypes="bool"),
    *each("sp.ndimage.{}(x, s, count, mask=mask, border_value=border, origin=origin, brute_force=True, axes=axes)",
          "binary_erosion binary_dilation binary_opening binary_closing", count=[1, 2, 1, 0, 3], border=[0, 1, 0],
          mask=MASK, **STRUCTURES, **FLAGS),
    # With a structure that is not centred, SciPy's faster method writes out of range.
    Case("sp.ndimage.binary_propagation(x, s, mask, border_value=border, origin=0, axes=axes)", mask=MASK,
         border=[0, 1], s=[None, np.ones((3, 3)), None], axes=[None, None, 0], **FLAGS),
    Case("sp.ndimage.binary_fill_holes(x, s, origin=0, axes=axes)", s=[None, np.ones((3, 3)), None],
         axes=[None, None, 1], **FLAGS),
    Case("sp.ndimage.binary_hit_or_miss(x, s, other, origin1=origin, origin2=second, axes=axes)", **FLAGS,
         other=[None, np.eye(2), None, CROSS[::-1] == 0], second=[None, 0, 1, None], **STRUCTURES),
    Case("sp.ndimage.label(x, s)", s=[None, np.ones((3, 3)), np.eye(3)], **FLAGS),
    Case("sp.ndimage.distance_transform_edt(x, sampling, True, indices)", sampling=[None, (2, 3), 0.3],
         indices=[True, True, False], x=IMAGE),
]  # fmt: skip

LABELS = Operand(
    "m n",
    "int8 uint32 int64",
    "ordinary",
    then=lambda labels: np.resize([1, 2], labels.shape) + labels // 8,
    fixed=True,
)
REGIONS = {"x": IMAGE, "labels": LABELS, "index": [None, 1, np.array([2, 1, 2])], "lengths": {"m": (6, 9), "n": (5, 8)}}
NUMBERS = "bool " + INTEGERS + "float32 float64"
MEASUREMENTS = [
    *each("sp.ndimage.{}(x, labels, index)", "sum_labels mean", **REGIONS, dtypes=NUMBERS, without="empty limits",
          scale="abs(x).sum()"),
    # With one region, SciPy takes the deviations of float32 in float32.
    *each("sp.ndimage.{}(x, labels, index)", "variance standard_deviation", **REGIONS, dtypes="int8 uint32 float64",
          without="empty limits huge tiny scattered", ulps=64),
    *each("sp.ndimage.{}(x, labels, index)", "minimum maximum", **REGIONS, dtypes=NUMBERS, without="empty", ulps=0),
    Case("sp.ndimage.median(x, labels, index)", **REGIONS, dtypes=NUMBERS, without="empty limits"),
    # Which of several extremes SciPy finds depends on its sort, so these compare the items there.
    *each("np.asarray(x)[tuple(np.transpose(sp.ndimage.{}(x, labels, index)))]", "minimum_position maximum_position",
          **REGIONS, dtypes=NUMBERS, without="empty nonfinite", ulps=0),
    Case("sp.ndimage.extrema(x, labels, index)[:2]", **REGIONS, dtypes=NUMBERS, without="empty nonfinite", ulps=0),
    Case("sp.ndimage.center_of_mass(abs(x) // 2 + 1, labels, index)", **REGIONS, dtypes="uint8 int32 float64",
         without="empty limits nonfinite", ulps=32),
    Case("repr(sp.ndimage.find_objects(labels, most))", labels=LABELS, most=[0, 1, 5], dtypes="int8", without="empty"),
]  # fmt: skip

# SciPy's start of the recursion for "reflect" is approximate on short lines, and its recursion spreads a NaN everywhere.
SPLINES = {"x": IMAGE, "lengths": {"m": (23, 24), "n": (22, 25)}, "without": "empty limits nonfinite", "ulps": 256,
           "scale": "abs(x).max(initial=0) + abs(cval)", "dtypes": "float32 float64 " + COMPLEX, "cval": [0, 2.5, 0],
           "order": [3, 1, 2, 5, 4, 3, 0], "prefilter": [True, True, True, False, True],
           "mode": ["constant", "mirror", "grid-wrap", "nearest", "reflect", "grid-constant", "wrap", "constant"]}  # fmt: skip
SAMPLING = f"order=order, {MODE}, prefilter=prefilter"
GEOMETRY = [
    Case(f"sp.ndimage.map_coordinates(x, 6 * at, {SAMPLING})", at=Operand("2 3 4", "float32 int8", "ordinary", fixed=True),
         **SPLINES),
    Case(f"sp.ndimage.affine_transform(x, matrix, offset, shape, {SAMPLING})", offset=[0.13, (2.1, -3.3)], **SPLINES,
         matrix=[[[0.91, 0.23], [-0.17, 1.13]], [0.71, 1.37], [[1, 0.27, 3.1], [0, 1, -2.3], [0, 0, 1]]],
         shape=[None, (4, 30)]),
    Case(f"sp.ndimage.shift(x, by, {SAMPLING})", by=[2, (-0.3, 30.5), 0.5], **SPLINES),
    # SciPy forgets grid_mode for complex images.
    Case(f"sp.ndimage.zoom(x, by, {SAMPLING}, grid_mode=grid)", by=[1.3, (0.5, 1), 1, 0.04], grid=[False, True, False],
         **SPLINES | {"dtypes": "float32 float64"}),
    Case(f"sp.ndimage.rotate(x, angle, axes, reshape, {SAMPLING})", angle=[17, -200.5, 90], axes=[(1, 0), (-2, -1)],
         reshape=[True, False], **SPLINES),
    Case("sp.ndimage.shift(x, (0.5, -1.25), order=order, mode='nearest')", x=IMAGE, order=[0, 1], without="empty",
         dtypes="bool int8 uint8 int32 uint32"),
    *(Case(f"sp.ndimage.{call}, mode=mode)", **SPLINES | {"order": [3, 2, 5, 4], "mode": ["mirror", "grid-wrap", "reflect"],
           "dtypes": "int16 float32 complex128", "without": "empty limits nonfinite huge tiny scattered"}, axis=[0, -1])
      for call in ("spline_filter(x, order", "spline_filter1d(x, order, axis")),
]  # fmt: skip

CASES = RANKS + BINARY + MEASUREMENTS + GEOMETRY
