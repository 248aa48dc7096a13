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
        (lambda x: td.digitize(x, [0, 2, 1]), "all rise"),
        (lambda x: td.select([x > 0], []), "needs a choice"),
    ],
)
def test_wrong_calls_say_why(call, message):
    with pytest.raises(ValueError, match=message):
        call(td.asarray([1, 2], device="interpreter"))


def test_a_complex_number_is_not_assigned_to_real_items():
    x = td.asarray([1.0, 2.0], device="interpreter")
    for subscript in 0, x > 1:
        with pytest.raises(TypeError, match="complex"):
            x[subscript] = 1j


def test_assignment_by_a_mask_keeps_an_array_without_axes_so():
    x = td.asarray(2.0, device="interpreter")
    x[x > 0] = [3.0]
    assert_same(x, 3.0)
