import numpy as np
import pytest

from sweep import cases
from sweep.trials import trials
from sweep.verdict import fault

CASES = [
    pytest.param(case, id=f"{family}: {case.expression}")
    for family, listed in cases.by_family().items()
    for case in listed
]
FAULTS_SHOWN = 3


def described(trial, found):
    with np.printoptions(floatmode="unique", threshold=100, linewidth=120):
        names = "".join(f"\n    {name} = {value!r}" for name, value in trial.names.items() if not callable(value))
    return f"{trial.dtype}, {trial.variation}: {found}{names}"


@pytest.mark.parametrize("case", CASES)
def test_a_function_agrees_with_numpy_or_is_more_accurate(device, case, pytestconfig, monkeypatch):
    # Functions that take no array then run on the device too.
    monkeypatch.setenv("TREADLE_DEVICE", device)
    planned = list(
        trials(case, device, pytestconfig.getoption("sweep_seed"), pytestconfig.getoption("sweep") == "long")
    )
    assert planned
    failed = [(trial, found) for trial in planned if (found := fault(case, trial, device))]
    if failed:
        kinds = ", ".join(sorted({f"{trial.dtype} {trial.variation}" for trial, _ in failed}))
        # One example of each variation says more than several of one.
        examples = list({trial.variation: (trial, found) for trial, found in failed}.values())[:FAULTS_SHOWN]
        shown = "\n".join(described(*example) for example in examples)
        pytest.fail(f"{len(failed)} of {len(planned)} trials fail: {kinds}\n{shown}", pytrace=False)
