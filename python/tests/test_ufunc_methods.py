"""at, reduce, accumulate, reduceat and outer, as td.add.at and as np.add.at on Treadle's arrays."""

import numpy as np
import pytest
from against_numpy import assert_same, compare, sample

import treadle as td

UFUNCS = [name for name, theirs in vars(np).items() if isinstance(theirs, np.ufunc) and hasattr(td, name)]
# With a primitive, associative without one, and neither.
OPERATIONS = [
    ("add", "int8"), ("add", "bool"), ("add", "float16"), ("add", "complex64"), ("multiply", "float32"),
    ("maximum", "float32"), ("minimum", "int32"), ("logical_and", "float32"), ("logical_or", "bool"),
    ("fmax", "float32"), ("bitwise_and", "uint8"), ("bitwise_xor", "int32"), ("logical_xor", "int32"), ("gcd", "int32"),
    ("hypot", "float32"), ("logaddexp", "float32"),
    ("subtract", "int32"), ("subtract", "float32"), ("divide", "float32"), ("copysign", "float32"), ("equal", "bool"),
]  # fmt: skip
each_operation = pytest.mark.parametrize(("name", "dtype"), OPERATIONS)
CLOSE = {"ulps": 16, "atol": 4e-6}


def tolerances(dtype):
    return {"ulps": 16, "atol": 1e-2} if dtype == "float16" else CLOSE


def test_every_ufunc_has_numpys_attributes():
    assert {"add", "sin", "divmod", "not_equal", "power"} <= set(UFUNCS)
    # These work on whole axes or give two results, and NumPy refuses their methods.
    for name in set(UFUNCS) - {"matmul", "matvec", "vecdot", "vecmat", "frexp", "modf"}:
        for attribute in "nin", "nout", "nargs", "identity":
            assert getattr(getattr(td, name), attribute) == getattr(getattr(np, name), attribute), name


@each_operation
@pytest.mark.parametrize(
    "call",
    [
        "reduce(x)",
        "reduce(x, 1, keepdims=True)",
        "reduce(x[0], -1, initial=1)",
        "reduce(x, 1, initial=1, where=np.arange(7) % 3 > 0)",
        "reduce(x[:1])",
        "reduce(x[:0], initial=1)",
        "accumulate(x)",
        "accumulate(x, 1)",
        "accumulate(x[:0])",
        "reduceat(x, [0, 2])",
        "reduceat(x, [1, 1, 6, 0], 1)",
        "reduceat(x[0], [3, 0, 5])",
        "reduceat(x, [])",
        "outer(x[0], x[:, :2])",
    ],
)
def test_a_method_gives_numpys_result(name, dtype, call):
    compare(f"xp.{name}.{call}, np.{name}.{call}", sample((5, 7), dtype), **tolerances(dtype))


@pytest.mark.parametrize("name", ["add", "maximum", "bitwise_xor", "gcd"])
def test_long_arrays_take_few_launches_on_each_device(device, name):
    items, before = sample(1000, "int32"), td.counters()["launches"]
    calls = f"xp.{name}.reduce(x), xp.{name}.accumulate(x), xp.{name}.reduceat(x, [0, 1, 700, 3])"
    compare(calls, items, device=device)
    assert td.counters()["launches"] - before < 150


@pytest.mark.parametrize(
    "expression",
    [
        "xp.bitwise_or.reduce(x, None), xp.gcd.reduce(x, (0, 1)), xp.bitwise_and.reduce(x, ())",
        "xp.bitwise_and.reduce(x[:0]), xp.logaddexp.reduce(x[:0]), xp.bitwise_or.reduce(x, where=x > 0)",
        "xp.add.reduce(x[0, 0]), xp.subtract.reduce(x[0, 0])",
        "xp.add.reduce(x, dtype='int8'), xp.subtract.accumulate(x, dtype='float32')",
        "xp.add.reduceat(x, xp.asarray([0, 3]), dtype='float32'), xp.divide.reduce(x | 1)",
        "xp.multiply.outer(x[0], 2), xp.subtract.outer(x[0], x[1], dtype='float32'), xp.divmod.outer(x[0], x[1] | 1)",
    ],
)
def test_axes_identities_and_dtypes_are_numpys(expression):
    compare(expression, sample((5, 7), "int32"), **CLOSE)


def test_nan_spreads_through_the_extremes_of_segments(device):
    items = np.float32([1, np.nan, 3, 4, np.nan, np.nan])
    compare("[f.reduceat(x, [0, 2, 4]) for f in (xp.minimum, xp.maximum, xp.fmin)]", items, device=device)


def test_a_result_never_shares_the_operands_memory():
    x = td.arange(3)[None]
    for result in td.lcm.reduce(x), td.lcm.accumulate(x), td.lcm.reduceat(x, [0]), td.maximum.accumulate(x):
        result[...] = 9
    assert x.tolist() == [[0, 1, 2]]


KEYS = [
    [0, 3, 0, -4, 0],
    ([1, 1, 2], [0, 0, 2]),
    np.s_[:, [2, 2]],
    np.s_[::2],
    1,
    np.array([True, False, True, True]),
    [],
]


@each_operation
@pytest.mark.parametrize("key", KEYS, ids=str)
def test_at_applies_each_occurrence_of_an_index_to_a_view(name, dtype, key):
    theirs = sample((3, 8), dtype)
    ours = td.asarray(theirs, device="interpreter")
    values = sample(theirs.T[::2][key].shape, dtype, 1)
    getattr(np, name).at(theirs.T[::2], key, values)
    getattr(np, name).at(ours.T[::2], key, values)
    assert_same(ours, theirs, **tolerances(dtype))


@pytest.mark.parametrize(
    ("name", "dtype", "operands"),
    [
        ("add", "float32", [1]),
        ("add", "int32", [0.75]),
        ("add", "uint8", [np.int64(-3)]),
        ("maximum", "int8", [np.int64(200)]),
        ("bitwise_xor", "int32", [np.int32([1, 2, 4, 8])]),
        ("negative", "int32", []),
        ("square", "float32", []),
    ],
)
def test_at_casts_and_broadcasts_on_each_device(device, name, dtype, operands):
    theirs, indices = sample(5, dtype), np.array([4, 1, 4, 4])
    ours = td.asarray(theirs, device=device)
    getattr(np, name).at(theirs, indices, *operands)
    getattr(td, name).at(ours, td.asarray(indices, device=device), *operands)
    assert_same(ours, theirs)


def test_at_updates_a_numpy_array_from_treadles():
    counts = np.zeros(3)
    np.add.at(counts, td.asarray([2, 2, 0]), td.asarray([1.0, 2.0, 4.0]))
    assert counts.tolist() == [4, 0, 3]


@pytest.mark.parametrize("name", ["add", "gcd"])
def test_a_bad_index_leaves_the_target_of_at_alone(name):
    x = td.arange(4)
    with pytest.raises(IndexError):
        getattr(td, name).at(x, td.asarray([1, 9]), 5)
    assert x.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("xp.negative.reduce(x)", ValueError),
        ("xp.negative.outer(x, x)", ValueError),
        ("xp.divmod.accumulate(x)", ValueError),
        ("xp.subtract.reduce(x, None)", ValueError),
        ("xp.subtract.reduce(x[:0])", ValueError),
        ("xp.subtract.reduce(x, where=x > 0)", ValueError),
        ("xp.less.reduce(x)", TypeError),
        ("xp.add.reduce(x, 2)", np.exceptions.AxisError),
        ("xp.add.accumulate(x, None)", ValueError),
        ("xp.add.accumulate(x[0, 0])", TypeError),
        ("xp.add.reduceat(x, [2])", IndexError),
        ("xp.add.reduceat(x, [-1])", IndexError),
        ("xp.add.reduceat(x, [[0]])", ValueError),
        ("xp.add.at(x, [0])", ValueError),
        ("xp.negative.at(x, [0], 1)", ValueError),
        ("xp.add.at(x[0, 0], (), 1)", TypeError),
        ("xp.add.at(x, [0], [1, 2])", ValueError),
        ("xp.bitwise_or.at(x, [0], 0.5)", TypeError),
    ],
)
def test_what_numpy_refuses_is_refused(call, error):
    for xp in np, td:
        with pytest.raises(error):
            eval(call, {"xp": xp, "x": xp.arange(6).reshape(2, 3)})
