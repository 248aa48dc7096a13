import pytest
from against_numpy import assert_same, compare, sample

import treadle as td

EXPRESSIONS = [
    "xp.where(x > 0)",
    "np.where(y)",
    "xp.append(x, 1.5), xp.append(x, x[:1], 0), xp.append(y, [1, 2])",
    "xp.array_split(y, 4), xp.array_split(y, 1), xp.array_split(y, 9), xp.array_split(x, [1, 3], axis=-1)",
    "xp.ascontiguousarray(x.T, 'float64'), xp.atleast_1d(y[0]), xp.atleast_2d(y), xp.atleast_2d(x), np.copy(x)",
    "xp.column_stack([y, y * 2]), xp.column_stack([x, [1, 2, 3]])",
    "xp.digitize(y, [-3, 0, 5]), xp.digitize(y, [5, 0, -3]), xp.digitize(y, [5, 0, -3], True), xp.digitize(y, [0], True)",
    "xp.divmod(y, 4), np.divmod(y, -3)",
    "xp.dstack([y, y]), xp.dstack([x, x[..., None]]), xp.dstack([y[0], y[1]]), xp.sinc(x), xp.sinc(z), xp.sinc(y * 0)",
    "xp.delete(y, -1), xp.delete(x, [0, 2, 0], 1), np.delete(x, slice(1, 9, 2)), xp.delete(y, y > 0), xp.delete(y, [])",
    "xp.insert(y, 7, 2), xp.insert(y, -2, [1, 2]), xp.insert(y, [3, -7, 3], [4, 5, 6]), xp.insert(y, [], 1)",
    "xp.insert(x, 1, [1, 2, 3], 1), xp.insert(x, [1], [[1], [2], [3]], -1), np.insert(x, [0, 3], 9, 0), xp.insert(x, 2, 0)",
    "xp.delete(y, (0, 1)), xp.delete(y, ()), xp.insert(y, slice(1, 6, 2), 0)",
    "xp.unwrap(y.astype('int64') + 2**60, period=4), xp.unwrap(xp.append(np.float32('inf'), x))",
    "xp.unwrap(y), xp.unwrap(y, period=4), xp.unwrap(y, 6, period=5), xp.unwrap(x, axis=0, period=1.5), xp.unwrap(y[:0])",
    "xp.flipud(x), xp.fliplr(x), [xp.rot90(x, k) for k in range(-1, 4)], xp.rot90(x, 1, (1, 0))",
    "xp.logspace(0, 3, 7), xp.logspace(1, 3, 4, False, 2)",
    "np.ndim(x), np.shape(x), np.size(x), np.size(x, -1), np.iscomplexobj(z), xp.isrealobj(z)",
    "xp.ptp(y), np.ptp(x, 1, keepdims=True)",
    "xp.select([y > 3, y > 0], [y, -y], 7), xp.select([x > 0], [x])",
    "xp.vdot(z, z[::-1]), xp.vdot(x, x.T)",
    "np.maximum.accumulate(x), np.minimum.accumulate(x, 1), np.fmax.accumulate(y), np.subtract.outer(x, y)",
    "np.lib.stride_tricks.sliding_window_view(y, 3), list(reversed(x))",
    "xp.array(y, ndmin=3), xp.array([1, 2], copy=True)",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_short_forms_give_numpys_results(expression):
    compare(expression, sample((3, 4)), sample(7, "int32"), sample(5, "complex64"), atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: td.where(x > 0, x), "both"),
        (lambda x: td.array_split(x, 0), "positive"),
        (lambda x: td.einsum("ij", x), "1 axes"),
        (lambda x: td.einsum("i,i", x), "each of 1 arrays"),
        (lambda x: td.einsum("i->j", x), "must be an input's"),
        (lambda x: td.einsum("i,i", x, [1, 2, 3]), "lengths 2 and 3"),
        (lambda x: td.einsum("ii", x[None]), "diagonal"),
        (lambda x: td.insert(x, 0, float("nan")), "NaN"),
        (lambda x: td.digitize(x, [0, 2, 1]), "all rise"),
        (lambda x: td.select([x > 0], []), "needs a choice"),
    ],
)
def test_wrong_calls_say_why(call, message):
    with pytest.raises(ValueError, match=message):
        call(td.asarray([1, 2], device="interpreter"))


@pytest.mark.parametrize("function", [lambda x: td.insert(x, 3, 0), lambda x: td.delete(x, [2])])
def test_a_place_out_of_range_is_refused(function):
    with pytest.raises(IndexError):
        function(td.asarray([1, 2], device="interpreter"))


def test_a_complex_number_is_not_assigned_to_real_items():
    x = td.asarray([1.0, 2.0], device="interpreter")
    for subscript in 0, x > 1:
        with pytest.raises(TypeError, match="complex"):
            x[subscript] = 1j


def test_assignment_by_a_mask_keeps_an_array_without_axes_so():
    x = td.asarray(2.0, device="interpreter")
    x[x > 0] = [3.0]
    assert_same(x, 3.0)
