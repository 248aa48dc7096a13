"""Views, lazy writes, bounded memory and precise errors. test_view_programs.py runs random programs of the same."""

import gc

import numpy as np
import pytest
from counting import spending
from numpy.testing import assert_allclose, assert_array_equal

import treadle as td
from treadle import lang

PROGRAMS = [
    "for row in x: row /= row.sum()",
    "def clear(part): part[...] = 0\nclear(x[2:])",
    "flat = x.ravel(); flat[::2] = 0",
    "x[1][2] = -1; x.T[0] = 9; x.reshape(2, 2, 6)[1, 0] += 1",
    "c = x[1:-1]; x += 1; x = c",
    "np.add(x[2:], 1, out=x[:2]); np.put(x[0], 0, 1)",
    "x[1:] = x[:-1]; x[:, ::-1] += x",
    "x[:4, :4] = x[:4, :4].T",
    "before = x * 1; x[0] = 0; x = before",
    "copy = x.copy(); copy[0] = 0; x.T.reshape(-1)[0] = 7; x[:, ::2].ravel()[0] = 8; x[[0]][0] = 9",
    "y = x.T + 1; y.reshape(-1)[0] = 7; y.T.reshape(-1)[1] = 8; x = y",
    "z = x + 1j * x; z.real[0] = 0; z.imag *= 2; z[1].imag[2] = 5; x = z",
    "x.view('u4')[0] ^= 1 << 31; x.view('u1')[1, 2::4] = 0; x.view('c8')[2] *= 1j",
    "x[x[:, 0].argmax()] += 100; row = x[x[:, 0].argmin()]; row[0] = -1",
    "a, b = np.split(x, 2); a += b; np.flip(b)[0] = 0",
    "s = x[0, 0]; x[0, 0] = 50; x[1, 1] = s",
    "x[0, 0], x[3, 5] = x[3, 5], x[0, 0]",
    "m = x > 9; x[m] -= 1; x[1:3][m[:2]] = 0; picked = x[m]; picked += 1; x[m] = picked",
]


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_write_reaches_the_base_as_in_numpy(program, device):
    items = np.arange(1, 25, dtype=np.float32).reshape(4, 6)
    ours, theirs = {"np": np, "x": td.asarray(items, device=device)}, {"np": np, "x": items.copy()}
    exec(program, ours)
    exec(program, theirs)
    assert_allclose(np.asarray(ours["x"]), theirs["x"], rtol=1e-6)


@pytest.mark.parametrize(
    "view",
    ["td.broadcast_to(x, (2, 3, 3))", "x.diagonal()", "td.diag(x)", "td.sliding_window_view(x, (2, 2))", "x.imag"],
)
def test_views_that_numpy_protects_are_read_only(view):
    x = td.ones((3, 3), device="interpreter")
    for write in "[...] = 0", "[:1] += 1", "[[0]] = 2":
        with pytest.raises(ValueError, match="read-only"):
            exec(view + write)
    assert x.sum() == 9


def test_scipys_overlap_add_convolution_is_right(device):
    from scipy.signal import oaconvolve

    signal, taps = np.split(np.random.default_rng(0).random(1020, np.float32), [1000])
    found = oaconvolve(td.asarray(signal, device=device), td.asarray(taps, device=device))
    assert_allclose(np.asarray(found), np.convolve(signal, taps), atol=1e-4)


def test_writes_reach_memory_that_is_shared():
    items = np.zeros((4, 6), np.float32)
    x = td.from_dlpack(items[::2, ::-1])
    x[1, :2] = 7
    x += 1
    x[[0], [0]] = 3
    td.synchronize()
    assert items[::2].tolist() == [[1, 1, 1, 1, 1, 3], [1, 1, 1, 1, 8, 8]] and not items[1::2].any()

    ours = td.zeros(6, device="cpu")
    theirs, before = np.from_dlpack(ours[2:]), ours + 0
    theirs[0] = 1
    ours[3] = 2
    td.synchronize()
    assert ours.tolist() == [0, 0, 1, 2, 0, 0] and theirs.tolist() == [1, 2, 0, 0] and not before.any()


@td.kernel
def exchange(a, b):
    i = lang.global_index()
    with lang.if_(i < a.size):
        first, second = a[i], b[i]
        a[i], b[i] = second, first


def test_a_kernel_writes_to_several_arrays_and_to_views_in_place(device):
    x, y = td.arange(12, dtype=td.int32, device=device).reshape(3, 4), td.zeros(4, td.int32, device=device)
    td.eval(x, y)
    with spending() as spent:
        exchange[4](x[0], x[2])
        exchange[4](x[1], y)
    assert (spent["launches"], spent["copied_bytes"]) == (2, 0)
    exchange[3](x[:, 0], y[1:])
    assert x.tolist() == [[5, 9, 10, 11], [6, 0, 0, 0], [7, 1, 2, 3]] and y.tolist() == [4, 8, 0, 0]


def stored_grid(side, device):
    grid = td.asarray(np.random.default_rng(0).random((side, side), np.float32), device=device)
    td.synchronize()
    return grid


def test_a_slice_update_moves_only_the_slice(device):
    u = stored_grid(256, device)
    td.reset_peak_bytes()
    before = td.counters()["bytes_in_use"]
    with spending() as spent:
        u[:17] += 1
        u[1:9] += u[:8]
        td.eval(u)
    assert spent["copied_bytes"] == 0 and td.counters()["peak_bytes"] - before < u.nbytes / 8


def stencil_step(u):
    u[1:-1, 1:-1] = (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]) * 0.25
    u[0], u[-1] = u[1], u[-2]
    u[:, 0], u[:, -1] = u[:, 1], u[:, -2]


def test_a_stencil_step_with_its_boundaries_is_two_kernels_and_no_copy(device):
    u = stored_grid(128, device)
    wanted = np.asarray(u)
    with spending() as spent:
        for _ in range(5):
            stencil_step(u)
            stencil_step(wanted)
        td.eval(u)
    assert spent["launches"] <= 10 and spent["copied_bytes"] == 0
    assert_array_equal(np.asarray(u), wanted)


def test_scalar_assignments_share_launches(device):
    x = td.asarray(np.zeros(1000, np.int32), device=device)
    with spending() as spent:
        for k in range(50):
            x[7 * k] = k
        td.eval(x)
    assert spent["launches"] <= 5
    assert np.asarray(x)[:350:7].tolist() == list(range(50))


def peak_in_arrays(run, array_bytes):
    gc.collect()
    td.synchronize()
    td.reset_peak_bytes()
    before = td.counters()["bytes_in_use"]
    run()
    return (td.counters()["peak_bytes"] - before) / array_bytes


@pytest.mark.parametrize("step", ["stencil_step(u)", "u = td.roll(u, 1) * 0.5 + u * 0.5", "u *= 1.01"])
def test_a_history_of_sums_holds_a_few_arrays(step, device):
    names = {"td": td, "stencil_step": stencil_step, "history": []}

    def run():
        names["u"] = stored_grid(512, device)
        exec(f"for _ in range(20):\n {step}\n history.append(u.sum())", names)
        names["sums"] = [float(total) for total in names["history"]]

    assert peak_in_arrays(run, 1 << 20) < 4.2
    theirs = {"td": np, "stencil_step": stencil_step, "u": np.asarray(stored_grid(512, device)), "history": []}
    exec(f"for _ in range(20):\n {step}\n history.append(u.sum())", theirs)
    assert_allclose(names["sums"], theirs["history"], rtol=1e-5)


def test_sums_of_medium_arrays_hold_a_few_megabytes():
    chunk, totals = np.ones(1 << 15, np.int32), []
    assert peak_in_arrays(lambda: totals.extend(td.asarray(chunk, device="cpu").sum() for _ in range(200)), 1 << 20) < 6
    assert totals[0] == totals[-1] == chunk.size


def test_small_writes_in_any_order_compile_a_bounded_number_of_kernels():
    statements = ["a[i] = 1", "a[:, i] += 2", "a[i, i] = a[i - 1, i] * 2", "a[i : i + 3, 2:9] -= a[0, 0]"]
    ours, theirs = td.ones((32, 32), td.int32, device="interpreter"), np.ones((32, 32), np.int32)
    with spending() as spent:
        for batch in np.random.default_rng(0).integers(1, 29, (200, 4)).tolist():
            for a in ours, theirs:
                for i in batch:
                    exec(statements[i % 4], {"a": a, "i": i})
            td.eval(ours)
    assert spent["compiles"] < 40
    assert_array_equal(np.asarray(ours), theirs)


@pytest.mark.parametrize("evaluates", [False, True])
@pytest.mark.parametrize("kept", ["x[0]", "x[:5].copy()", "x[x > 0.9999]"])
def test_a_small_result_does_not_hold_its_chunk(kept, evaluates, device):
    chunks = np.random.default_rng(0).random((12, 1 << 18), np.float32)
    results = []

    def run():
        for chunk in chunks:
            results.append(eval(kept, {"x": td.asarray(chunk, device=device)}))
            if evaluates:
                td.eval(results[-1])

    assert peak_in_arrays(run, 1 << 20) < 4.2
    for result, chunk in zip(results, chunks, strict=True):
        assert_array_equal(np.asarray(result), eval(kept, {"x": chunk}))


def test_a_failed_assignment_changes_nothing(device):
    big, other, short = (td.arange(size, dtype=td.int32, device=device) * 1 for size in (100, 100, 4))
    on_device = td.asarray([0, 8], device=device) + td.arange(2, device=device)
    for write in "big[:2] = short[on_device]", "big[:2] += short[on_device]", "big[on_device * 20] = 1":
        other[:10] += 1
        with pytest.raises(IndexError, match=r"\b(9|180)\b"):
            exec(write, {"big": big, "short": short, "on_device": on_device})
    assert big.tolist() == list(range(100)) and other[8:12].tolist() == [11, 12, 10, 11]


def test_indices_from_the_host_are_checked_at_the_call(device):
    x = td.arange(4, device=device)
    for indices in [9], [9, 1], np.array([1, -5]), np.arange(10_000):
        with pytest.raises(IndexError, match="out of bounds"):
            x[indices]


def test_a_deferred_error_names_the_index_and_the_line(device):
    x = td.arange(4, device=device)
    names = {"x": x}
    exec(compile("\nfailed = x[x * 3 - 2]", "script.py", "exec"), names)
    unrelated = x + 1
    td.eval(unrelated, x[x])
    with pytest.raises(IndexError, match=r"\b[47] on an axis of size 4, at script\.py:2"):
        names["failed"].tolist()
    assert unrelated.tolist() == [1, 2, 3, 4]


def test_the_maximum_of_no_selected_items_is_a_value_error(device):
    x = td.arange(4, device=device)
    with pytest.raises(ValueError, match="max"):
        int(x[x > 9].max())
