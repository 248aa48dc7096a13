"""compile() gives what a plain call would, and runs the function only when it must."""

import array
import dataclasses
import gc
import time
import weakref
from collections import ChainMap
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas
import pytest
from against_numpy import assert_close, sample
from counting import spending
from numpy.testing import assert_array_equal

import treadle as td

SCALE = 2


def calls(function):
    """Its traces, replays and plain calls."""
    return function.statistics()[:3]


def relax(u, steps):
    for _ in range(steps):
        u[1:-1, 1:-1] = (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]) / 4
        u[0] = u[1]
    return u.sum()


def test_a_function_is_traced_once_for_each_signature(device):
    seen = []

    @td.compile
    def affine(x, by):
        seen.append(by)
        return x * by + 1

    for seed, (shape, dtype, by) in enumerate(
        [(5, "float32", 2), (6, "float32", 2), (5, "int32", 2), (5, "float32", 3)] * 3
    ):
        x = sample(shape, dtype, seed)
        assert_array_equal(affine(td.asarray(x, device=device), by), x * by + 1, strict=True)
    assert seen == [2, 2, 2, 3]
    assert calls(affine) == (4, 8, 0)


def test_writes_reach_the_arguments_and_their_views_but_no_copy(device):
    compiled = td.compile(relax)
    for seed in range(3):
        expected = sample((70, 71), seed=seed)
        u = td.asarray(expected, device=device)
        row, before = u[3], u.copy() if seed == 2 else None
        total = compiled(u, 5)
        assert_close(total, relax(expected, 5), 200)
        assert isinstance(total, td.Scalar)
        assert_array_equal(u, expected)
        assert_array_equal(row, expected[3])
    assert_array_equal(before, sample((70, 71), seed=2))
    assert calls(compiled) == (1, 2, 0)


def test_a_replay_counts_its_launches_and_neither_compiles_nor_reads_nor_grows(device):
    compiled = td.compile(relax)
    u = td.asarray(sample((70, 71)), device=device)
    td.set_eager_limit(0)
    with spending() as traced:
        compiled(u, 6)
    compiled(u, 6)
    gc.collect()
    with spending() as spent:
        for _ in range(3):
            compiled(u, 6)
    assert spent["launches"] >= 3 * 6 and traced["launches"] >= 6
    assert (spent["compiles"], spent["readbacks"]) == (0, 0) and spent["bytes_in_use"] <= 0


def test_results_of_earlier_calls_keep_their_values(device):
    double = td.compile(lambda x: (x * 2, x.copy()))
    results = [double(td.full(4, k, device=device)) for k in range(4)]
    results[1][0][...] = -1
    assert [(a.tolist(), b.tolist()) for a, b in results] == [
        ([-1 if k == 1 else 2 * k] * 4, [k] * 4) for k in range(4)
    ]


def test_arguments_may_be_views_of_one_array(device):
    @td.compile
    def shift(to, source):
        to += 1
        return to + source

    for same in True, False, True, False:
        expected = np.arange(8, dtype=np.int32)
        x = td.asarray(expected, device=device)
        other, theirs = (x, expected) if same else (x.copy(), expected.copy())
        assert_array_equal(shift(x[1:], other[:-1]), shift.__wrapped__(expected[1:], theirs[:-1]))
        assert_array_equal(x, expected)


def test_two_traces_serve_every_row_and_give_views_of_it(device):
    @td.compile
    def centre(row):
        row -= row.min()
        return row[::2]

    expected = sample((6, 10), "int32")
    x = td.asarray(expected, device=device)
    for k in range(6):
        centre(x[k])[...] *= 2
        centre.__wrapped__(expected[k])[...] *= 2
    assert_array_equal(x, expected)
    assert calls(centre) == (2, 4, 0)


def test_a_mask_keeps_its_count_on_the_device(device):
    @td.compile
    def positives(x):
        kept = x[x > 0]
        return kept * 2, kept + 1, kept.sum()

    for seed in range(3):
        x = sample(50, "int32", seed)
        with spending() as spent:
            doubled, raised, total = positives(td.asarray(x, device=device))
        assert spent["readbacks"] == 0
        assert_array_equal(doubled + raised, x[x > 0] * 3 + 1)
        assert total == x[x > 0].sum()
    assert calls(positives) == (1, 2, 0)


def test_random_draws_advance_as_they_do_in_plain_calls(device):
    def draws(rng):
        return [rng.random(5, td.float32), rng.integers(0, 1000, 3)]

    ours, theirs = (td.random.default_rng(7, device=device) for _ in range(2))
    compiled = td.compile(lambda: draws(ours))
    for _ in range(4):
        assert [x.tolist() for x in compiled()] == [x.tolist() for x in draws(theirs)]
        assert ours.random(2, td.float32).tolist() == theirs.random(2, td.float32).tolist()
    assert calls(compiled)[1] >= 2


def test_a_generator_that_the_function_seeds_starts_again_each_time(device):
    compiled = td.compile(lambda: td.random.default_rng(1, device=device).random(4, td.float32))
    assert compiled().tolist() == compiled().tolist() == compiled().tolist()


def test_captured_arrays_are_read_at_each_call(device):
    weights = td.ones(4, td.int32, device=device)
    frozen = weights.sum()
    (fixed,) = holder = (td.ones(4, td.int32, device=device),)
    weigh = td.compile(lambda x: x * weights + holder[0] + frozen)
    x = td.arange(4, dtype=td.int32, device=device)
    assert weigh(x).tolist() == [5, 6, 7, 8]
    weights[1:] = 3
    fixed += 1
    assert weigh(x).tolist() == [6, 9, 12, 15]
    weights = -weights
    frozen = weights.max().astype(frozen.dtype)
    assert weigh(x).tolist() == [1, -2, -5, -8]
    assert calls(weigh) == (1, 2, 0)


def test_changed_globals_and_numpy_arrays_take_effect(device, monkeypatch):
    offsets = np.zeros(3, np.int32)
    compiled = td.compile(lambda x: x * SCALE + offsets)
    x = td.ones(3, td.int32, device=device)
    assert compiled(x).tolist() == compiled(x).tolist() == [2, 2, 2]
    monkeypatch.setitem(globals(), "SCALE", 5)
    assert compiled(x).tolist() == [5, 5, 5]
    offsets[1] = 1
    assert compiled(x).tolist() == [5, 6, 5]


def test_a_branch_on_device_data_is_taken_anew_when_the_data_differ(device):
    def halve_until_small(x):
        steps = 0
        while x.max() > 10:
            x //= 2
            steps += 1
        return steps

    compiled = td.compile(halve_until_small)
    for largest in 100, 90, 95, 1000, 5, 30, 100, 7:
        expected = np.array([3, largest, 9], np.int32)
        x = td.asarray(expected, device=device)
        assert compiled(x) == halve_until_small(expected)
        assert_array_equal(x, expected)
    assert calls(compiled)[1] == 2
    assert "differs from call to call" in compiled.statistics().obstacle


def test_scalars_are_data_and_python_numbers_are_part_of_the_signature(device):
    scale = td.compile(lambda x, by: x * by)
    x = td.ones(2, td.float32, device=device)
    assert [scale(x, td.float32(k))[0] for k in range(4)] == [0, 1, 2, 3]
    assert calls(scale) == (1, 3, 0)
    assert [str(scale(x, by)[0]) for by in (0.0, -0.0, 0.0)] == ["0.0", "-0.0", "0.0"]


def test_state_in_attributes_and_dicts_moves_on(device):
    class Model:
        def __init__(self):
            self.x, self.total = td.ones(3, td.int32, device=device), td.int32(0)

        @td.compile
        def step(self, extras):
            self.x = self.x * 2
            self.total = self.total + self.x.max()
            extras["sum"] = extras["sum"] + self.x

    model, extras = Model(), {"sum": td.zeros(3, td.int32, device=device)}
    for _ in range(5):
        model.step(extras)
    assert (model.x.tolist(), int(model.total), extras["sum"].tolist()) == ([32] * 3, 62, [62] * 3)
    assert calls(Model.step)[1] >= 3


@dataclasses.dataclass
class Clock:
    now: float = 0
    history: list = dataclasses.field(default_factory=list)


def tick(clock, x):
    clock.now += 0.5
    return x + clock.now


def keep(clock, x):
    clock.history.append(x + len(clock.history))
    return clock.history[-1]


@pytest.mark.parametrize(("step", "expected"), [(tick, [0.5, 1, 1.5, 2]), (keep, [0, 1, 2, 3])])
def test_a_function_that_changes_python_state_runs_each_time(device, step, expected):
    compiled, clock, x = td.compile(step), Clock(), td.zeros(1, td.float32, device=device)
    assert [compiled(clock, x).item() for _ in range(4)] == expected
    assert calls(compiled)[1] == 0 and "it changes" in compiled.statistics().obstacle


def test_a_counter_that_the_function_also_uses_is_state():
    count = 0

    @td.compile
    def counted(x):
        nonlocal count
        count += 1
        return x + count

    assert [counted(td.zeros(1)).item() for _ in range(4)] == [1, 2, 3, 4]


def test_sources_outside_treadle_are_asked_each_time():
    rng, numbers = np.random.default_rng(0), iter(range(9))
    for source in rng.random, lambda: np.random.rand(), lambda: next(numbers), lambda: time.perf_counter_ns():
        compiled = td.compile(lambda x, source=source: x + source())
        assert len({compiled(td.zeros(1)).item() for _ in range(4)}) == 4


class Pair(NamedTuple):
    low: object
    high: object


def test_arguments_and_results_may_be_nested(device):
    @td.compile
    def spread(parts, *, names):
        return {names[0]: Pair(parts["x"][0].min(), [parts["x"][1] + 1]), names[1]: None, "n": len(parts["x"])}

    for k in range(3):
        x = td.arange(k, k + 3, device=device)
        result = spread({"x": [x, x * 2]}, names=("pair", "nothing"))
        assert (result["pair"].low, result["pair"].high[0].tolist()) == (k, [2 * k + 1, 2 * k + 3, 2 * k + 5])
        assert (result["nothing"], result["n"]) == (None, 2)
    assert calls(spread) == (1, 2, 0)


def test_numpy_arguments_are_uploaded_and_written_back():
    compiled = td.compile(relax)
    for seed in range(3):
        ours, theirs = sample((9, 9), seed=seed), sample((9, 9), seed=seed)
        assert_close(compiled(ours, 2), relax(theirs, 2), 50)
        assert_array_equal(ours, theirs)
    assert calls(compiled) == (1, 2, 0)


def test_memory_that_numpy_shares_is_read_and_written_in_place():
    add_one = td.compile(lambda x: x.__iadd__(1).sum())
    for k in range(3):
        memory = np.full(5, k)
        assert add_one(td.from_dlpack(memory)) == 5 * (k + 1)
        assert memory.tolist() == [k + 1] * 5


def test_a_bad_index_fails_only_the_call_that_has_it(device):
    take = td.compile(lambda x, at: x[at] * 2)
    x = td.arange(4, dtype=td.int32, device=device)
    assert take(x, td.asarray([1, 2], device=device)).tolist() == [2, 4]
    with pytest.raises(IndexError, match="9"):
        take(x, td.asarray([1, 9], device=device)).tolist()
    assert take(x, td.asarray([3, 0], device=device)).tolist() == [6, 0]


def test_a_failed_assignment_raises_and_leaves_earlier_writes(device):
    @td.compile
    def mark(x, at):
        x += 1
        x[at] = 0

    x = td.zeros(3, td.int32, device=device)
    mark(x, td.asarray([0], device=device))
    mark(x, td.asarray([1], device=device))
    with pytest.raises(IndexError):
        mark(x, td.asarray([3], device=device))
    assert x.tolist() == [2, 1, 3]


def test_products_through_a_vendor_library_and_ffts_are_replayed(device):
    td.set_vendor_libraries(True)
    compiled = td.compile(lambda a, b: td.fft.rfft(td.sort(a @ b, axis=1)).real)
    for seed in range(3):
        a, b = sample((170, 171), seed=seed), sample((171, 160), seed=seed + 9)
        result = compiled(td.asarray(a, device=device), td.asarray(b, device=device))
        assert_close(result, np.fft.rfft(np.sort(a @ b, axis=1)).real, 200)
    assert calls(compiled) == (1, 2, 0)


def test_compiled_functions_call_each_other_from_several_threads(device):
    inner = td.compile(lambda x: x * 2)
    outer = td.compile(lambda x: inner(x) + inner(x + 1))
    with ThreadPoolExecutor(3) as pool:
        totals = list(pool.map(lambda k: int(outer(td.full(3, k, td.int32, device=device)).sum()), range(30)))
    assert totals == [3 * (4 * k + 2) for k in range(30)]


def test_work_that_the_function_gives_to_another_thread_is_not_frozen(device):
    with ThreadPoolExecutor(1) as pool:
        compiled = td.compile(lambda x: x + pool.submit(lambda: int(x.sum())).result())
        assert [compiled(td.full(2, k, td.int32, device=device))[0] for k in range(4)] == [0, 3, 6, 9]


def test_many_shapes_keep_few_traces_and_no_argument():
    compiled = td.compile(lambda x: (x * 2).sum())
    for size in range(1, 60):
        x = td.ones(size)
        assert compiled(x) == 2 * size
    assert calls(compiled)[0] < 10
    gone = weakref.ref(x)
    del x
    gc.collect()
    assert gone() is None


def test_only_a_function_can_be_compiled():
    with pytest.raises(TypeError, match="compile: takes a function"):
        td.compile(3)


def test_the_draws_of_the_module_advance_and_follow_its_seed():
    def draw():
        return td.random.rand(5) + td.random.poisson(3.0, 5)

    compiled = td.compile(draw)
    runs = []
    for function in draw, compiled:
        drawn = []
        for seed in 1, 2, 1:
            td.random.seed(seed)
            drawn += [np.asarray(function()) for _ in range(3)]
        runs.append(drawn)
    assert_array_equal(*runs)
    assert compiled.statistics().replays > 0


def test_a_function_that_decides_by_every_item_is_just_called(device):
    def count_positive(x):
        return sum(1 for item in x if item > 0)

    items = sample(1100, "int32")
    compiled, x = td.compile(count_positive), td.asarray(items, device=device)
    assert [compiled(x) for _ in range(2)] == [(items > 0).sum()] * 2
    assert calls(compiled) == (1, 0, 1) and "every few steps" in compiled.statistics().obstacle


@pytest.mark.parametrize(
    "make", [lambda: array.array("d", [0]), lambda: ChainMap({0: 0}), lambda: pandas.Series([0.0])]
)
def test_an_object_whose_changes_cannot_be_seen_is_read_each_time(make):
    held, compiled = make(), td.compile(lambda x, held: x * held[0])
    for k in range(5):
        held[0] = k
        assert compiled(td.ones(1), held).item() == k


def test_attributes_of_classes_and_functions_take_effect():
    class Settings:
        gain = 0

    def scale(x, settings, name):
        return x * settings.gain * scale.gain * getattr(Settings, name)

    compiled = td.compile(scale)
    for Settings.gain, scale.gain, Settings.other in (1, 1, 1), (2, 1, 1), (2, 3, 1), (2, 3, 5):
        assert compiled(td.ones(1), Settings, "other").item() == Settings.gain * scale.gain * Settings.other


def test_files_fresh_generators_seeds_and_logs_are_never_frozen(tmp_path, capsys):
    losses = []
    load = td.compile(lambda x: x + np.load(tmp_path / "x.npy"))
    draw = td.compile(lambda x: x + td.random.default_rng().random(1))
    restart = td.compile(lambda: td.random.seed(3))
    log = td.compile(lambda x: losses.append(float(x.sum())))
    say = td.compile(lambda: print("step"))
    fresh, restarted = set(), set()
    for k in range(5):
        np.save(tmp_path / "x.npy", [k])
        assert load(td.zeros(1)).item() == k
        fresh.add(draw(td.zeros(1)).item())
        restart(), log(td.ones(1)), say()
        restarted.add(td.random.rand(1).item())
    assert (len(fresh), len(restarted), losses, capsys.readouterr().out) == (5, 1, [1] * 5, "step\n" * 5)


def test_views_that_a_function_keeps_of_a_slice_stay_views(device):
    kept, x = [], td.zeros(12, td.complex64, device=device)
    keep, real = td.compile(lambda part: kept.append(part)), td.compile(lambda part: part.real)
    for k in range(0, 12, 3):
        keep(x[k : k + 3])
        kept[-1][0] = 1j
        real(x[k : k + 3])[1] = 2
    assert x.tolist() == [1j, 2, 0] * 4


def test_a_numpy_array_that_is_both_passed_and_captured_is_one_array():
    both = np.zeros(1)
    assert td.compile(lambda x: x.__iadd__(1) + both)(both)[0] == 2
