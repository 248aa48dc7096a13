from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from counting import spending

import treadle as td

DATA = np.random.default_rng(0).random(1000, np.float32)


@pytest.mark.parametrize(
    ("expression", "launches"),
    [
        ("xp.tanh(xp.sin(x) * xp.exp(-x / 10) + x**2)", 1),
        ("xp.cumsum(xp.where(xp.isnan(x), 0, x) * 2) * 0.5", 1),
        ("xp.cumsum(xp.sqrt(x[x > 0.5]))", 1),
        ("xp.sum(x[x > 0.5] ** 2)", 1),
        ("xp.mean(x[x > 0.5])", 1),
        ("xp.sqrt(xp.sum(xp.roll(x, 3)[::2] * x[::-2]))", 1),
        ("xp.std(x)", 1),
        ("xp.gradient(x, 0.5)", 1),
        ("(x - xp.min(x)) / xp.max(x) + 1", 1),
        ("xp.nanmean((x - xp.nanmean(x)) ** 2)", 1),
        ("x.reshape(50, 20) / xp.sqrt(xp.mean(x.reshape(50, 20) ** 2, axis=1, keepdims=True))", 1),
    ],
)
def test_programs_take_few_launches_and_read_nothing_back(device, expression, launches):
    x = td.asarray(DATA, device=device)
    with spending() as spent:
        result = eval(expression, {"xp": td, "x": x})
        td.eval(result)
    assert (spent["launches"], spent["readbacks"]) == (launches, 0)
    np.testing.assert_allclose(np.asarray(result), eval(expression, {"xp": np, "x": DATA.astype(float)}), rtol=2e-6)


def test_a_monte_carlo_loop_compiles_at_most_four_kernels_and_holds_two_arrays(device):
    paths = 1 << 14
    rng = td.random.default_rng(1, device=device)
    td.reset_peak_bytes()
    with spending() as spent:
        prices = td.full(paths, 100, td.float32, device=device)
        for _ in range(64):
            prices *= td.exp(0.03 / 63 + 0.2 / 63**0.5 * rng.standard_normal(paths, td.float32))
        td.eval(prices)
    assert spent["compiles"] <= 4
    assert spent["launches"] <= 16
    assert spent["peak_bytes"] <= 2 * 4 * paths
    assert float(td.mean(td.maximum(prices - 100, 0))) * np.exp(-0.05 * 64 / 63) == pytest.approx(10.552, abs=0.4)


@pytest.mark.parametrize(
    "step",
    [
        "x * 0.5 + k",
        "x * 0.5 + y * 0.25 + x * 0.125 + y * 0.0625 + 1",
        "td.where(x > 1, x / 2, 3 * x + 1)",
        "td.tanh(td.sin(x) * td.exp(-x / 10) * td.cos(x / 4) + 0.25 * x**2) + 0.1 * y",
        "td.sin(td.cos(x) + td.sin(2 * x)) * td.cos(td.sin(x + y) - td.cos(x * k)) + td.sin(x / 3) * td.log1p(abs(x))",
    ],
)
def test_any_loop_of_elementwise_steps_compiles_at_most_four_kernels(step):
    names = {
        "td": td,
        "x": td.asarray(DATA[:9], device="interpreter"),
        "y": td.asarray(DATA[9:18], device="interpreter"),
    }
    code = compile(step, "step", "eval")
    with spending() as spent:
        for k in range(503):
            names["x"] = eval(code, names | {"k": k})
        td.eval(names["x"])
    assert 0 < spent["compiles"] <= 4


def test_a_loop_whose_scalar_and_length_change_stops_compiling(device):
    x = td.asarray(DATA, device=device)

    def turn(k):
        assert float(td.sum(x[:k] * (k + 0.5))) == pytest.approx(np.sum(DATA[:k] * (k + 0.5)), rel=1e-5)

    turn(2)
    with spending() as spent:
        for k in range(3, 40):
            turn(k)
    assert spent["compiles"] == 0


def test_a_loop_that_watches_its_state_does_not_redo_its_past():
    x = td.asarray(DATA, device="interpreter")
    for _ in range(30):
        x = td.cos(x)
        float(td.sum(x))
        assert "cos x 4" not in td.explain(td.sum(x))
    np.testing.assert_allclose(np.asarray(x), 0.739085, rtol=1e-4)


def test_threads_record_and_evaluate_at_once(device):
    x = td.asarray(DATA, device=device)
    shared = td.cumsum(x)
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(lambda k: float(td.sum(shared[k:] * k)), range(1, 41)))
    np.testing.assert_allclose(totals, [k * np.cumsum(DATA, dtype=float)[k:].sum() for k in range(1, 41)], rtol=1e-5)


def test_work_goes_on_after_memory_runs_out(device):
    with pytest.raises(MemoryError):
        td.eval(td.ones(1 << 46, td.float32, device=device))
    assert int(td.sum(td.arange(5, device=device))) == 10


def test_explain_says_what_runs_where_and_why():
    td.set_eager_limit(0)
    x = td.asarray(DATA, device="cpu")
    with spending() as spent:
        text = td.explain(td.cumsum(td.sqrt(x[x > td.mean(x)])) * 2)
    assert spent["launches"] == 0
    for part in ("2 steps on cpu", "cumsum over 1000 items", "mask", "sqrt", "fused after: multiply", "stored because"):
        assert part in text


def test_a_count_that_one_thread_reads_leaves_anothers_arrays_whole():
    x = td.asarray(DATA, device="interpreter")
    kept = np.sort(DATA[DATA > 0.01])
    uses = [
        lambda y: len(y) == len(kept),
        lambda y: np.array_equal(np.asarray(td.sort(y)), kept),
        lambda y: int(td.searchsorted(td.unique(y), 2)) == len(np.unique(kept)),
        lambda y: float(td.median(y)) == np.median(kept),
    ]
    with ThreadPoolExecutor(len(uses)) as pool:
        y = x[x > 0.01]
        len(y)
        with spending() as spent:
            assert pool.submit(len, y).result() == len(kept)
        assert spent["readbacks"] == 0
        for _ in range(40):
            assert all(pool.map(lambda use, y: use(y), uses, [x[x > 0.01]] * len(uses)))


def test_reading_a_masked_array_takes_no_pass_to_count_it(device):
    x = td.asarray(DATA, device=device)
    with spending() as spent:
        totals = np.asarray(td.cumsum(td.sqrt(x[x > 0.5])))
    assert spent["launches"] == 1
    assert totals.shape == DATA[DATA > 0.5].shape


def test_a_recurrence_that_is_written_out_at_each_step_compiles_few_kernels():
    td.set_eager_limit(0)

    def substitute(a, state):
        for k in range(a.shape[1]):
            state = a[:, k] - 0.5 * state
            a[:, k] = 3 * state
        return a

    start = np.random.default_rng(1).random((5000, 400))
    with spending() as spent:
        result = np.asarray(substitute(td.asarray(start, device="cpu"), 0))
    assert spent["compiles"] <= 12
    np.testing.assert_allclose(result, substitute(start, 0))
