"""The sweep notices each kind of fault."""

import pytest

from sweep import FLOATS, Case
from sweep.trials import trials
from sweep.verdict import fault


def faults(case):
    return [found for trial in trials(case, "interpreter", 0, True) if (found := fault(case, trial, "interpreter"))]


@pytest.mark.parametrize(
    ("ours", "theirs", "complaint"),
    [
        ("x.astype('float64')", "x", "float64"),
        ("x[None]", "x", "[1, "),
        ("x * 1.00001", "x", "items of result 0 differ"),
        ("xp.sqrt(x * x)", "abs(x)", "it has inf"),
        ("xp.nan_to_num(x)", "x", "items of result 0 differ"),
        ("x + 0", "x", "it has 0.0, NumPy -0.0"),
        ("x", "x & x", "NumPy raises"),
        ("x & x", "x", "raises TypeError"),
        ("x & x", "x[99]", "raises TypeError"),
        ("xp.ones_like(x)", "x * x / x", "NumPy inf"),
    ],
)
def test_a_wrong_result_is_a_fault(ours, theirs, complaint):
    case = Case(ours, theirs=theirs, x="n", dtypes="float32", signed_zeros=True, without="scalar 0-d")
    assert any(complaint in found for found in faults(case))


def test_a_more_accurate_result_passes():
    case = Case("abs(x)", theirs="np.sqrt(x * x)", x="n", dtypes=FLOATS, without="scalar")
    assert faults(case) == []
