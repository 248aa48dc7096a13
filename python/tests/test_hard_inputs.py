"""Small inputs on which GPU libraries are known to go wrong, as a user of the arrays would meet them."""

import numpy as np
import pytest

import treadle as td

NAN, INF = np.nan, np.inf
F32 = np.float32
CASES = {
    "nonzero of falses": (lambda x: td.cumsum(td.sort(td.nonzero(x)[0] * 2)), [np.zeros(3, bool)], []),
    "empty halves": (lambda x: td.stack([td.sum(x), td.prod(x), td.mean(x)]), [np.zeros(0, np.float16)], [0, 1, NAN]),
    "sort of NaNs": (td.sort, [F32([-NAN, NAN, -INF, INF, -1, 1])], [-INF, -1, 1, INF, NAN, NAN]),
    "argsort of zeros": (td.argsort, [F32([0.0, -0.0])], [0, 1]),
    "extremes with NaN": (lambda x: td.stack([td.argmax(x), td.argmin(x)]), [F32([3, NAN, 1, 5])], [1, 1]),
    "a run of NaN": (lambda x: td.primitives.run_length_encode(x)[1], [F32([NAN])], [1]),
    "the last NaN": (td.isnan, [np.uint32([0x7FFFFFFF]).view(F32)], [True]),
    "a large tanh": (td.tanh, [F32([1000])], [1]),
    "a negative base": (td.pow, [F32([-3]), F32([2])], [9]),
    "a tiny log1p": (td.log1p, [F32([1e-8])], F32([1e-8])),
    "a sum past int32": (td.sum, [np.full(3, 2**31 - 1, np.int32)], 6442450941),
    "floored division": (td.floor_divide, [np.int32([-7, 7, -1]), np.int32([2, -2, 3])], [-4, -4, -1]),
    "remainders": (td.remainder, [np.int32([100000007, -1]), np.int32([10, 768])], [7, 767]),
    "a NaN that is chosen": (lambda x: td.where(x > 0, x, NAN), [F32([1, -1])], [1, NAN]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_known_trap_gives_the_right_value(device, name):
    function, inputs, expected = CASES[name]
    found = function(*(td.asarray(items, device=device) for items in inputs))
    np.testing.assert_array_equal(np.asarray(found), expected)


def test_an_empty_array_of_halves_has_no_greatest(device):
    with pytest.raises(ValueError, match="empty|no items|zero-size"):
        td.max(td.zeros(0, td.float16, device=device))
