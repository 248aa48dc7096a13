"""Vectors, complex numbers, tables and collectives in Python kernels."""

import dataclasses
import itertools

import numpy as np
import pytest
from python_oracle import assert_as_in_python

import treadle as td
from treadle import lang


def test_vectors_act_as_numpys_rows(device):
    @td.kernel(workgroup=4)
    def geometry(out, x):
        i = lang.global_index()
        a, b = x.vector((0, i), 3), x.vector((1, i), 3)
        out[0, i] = lang.cross(a, b) + lang.dot(a, b)
        out[1, i] = lang.normalize(a).zxy * lang.length(b)
        out[2, i] = lang.select(a < b, a[i % 3] - b, -abs(a)).insert(i % 3, 7)

    a, b = x = np.random.default_rng(0).normal(size=(2, 4, 3)).astype(np.float32)
    out = td.zeros((3, 4, 3), td.float32, device=device)
    geometry[4](out, td.asarray(x, device=device))
    lanes = np.arange(4), np.arange(4) % 3
    chosen = np.where(a < b, a[lanes][:, None] - b, -abs(a))
    chosen[lanes] = 7
    ratio = np.linalg.norm(b, axis=1) / np.linalg.norm(a, axis=1)
    expected = [np.cross(a, b) + np.vecdot(a, b)[:, None], a[:, [2, 0, 1]] * ratio[:, None], chosen]
    np.testing.assert_allclose(out, expected, atol=1e-5)


def test_complex_numbers_act_as_pythons(device):
    def mix(x):
        z = x + 2j
        if x > 1:
            z = z**3 / complex(1, x) - z.conjugate() ** -2
        return abs(z) + (1 / z).imag + (x * z).real

    assert_as_in_python(mix, device, [0.5, 1.5, 3, -4], np.float32)


def test_a_table_is_indexed_on_the_device(device):
    @td.kernel(workgroup=4)
    def look_up(out):
        i = lang.global_index()
        out[i] = lang.table([[0.5, 1], [2, 4]])[i // 2, i % 2]

    out = td.zeros(4, td.float32, device=device)
    look_up[4](out)
    assert out.tolist() == [0.5, 1, 2, 4]


def latest_positive(a, b):
    if b > 0:
        return b
    return a


@pytest.mark.parametrize("size", [1, 24, 64])
def test_workgroups_reduce_scan_and_sort(device, size):
    @td.kernel(workgroup=size)
    def collect(out, x):
        i = lang.global_index()
        out[0, i] = lang.workgroup_reduce(x[i], max)
        out[1, i] = lang.workgroup_exclusive_scan(x[i])
        out[2, i] = lang.workgroup_inclusive_scan(x[i], latest_positive)
        out[3, i], origin = lang.workgroup_sort((x[i], lang.local_index()))
        out[4, i] = origin.astype(td.int32)

    x = np.random.default_rng(size).integers(-9, 9, (2, size), np.int32)
    out = td.zeros((5, x.size), td.int32, device=device)
    collect[x.size](out, td.asarray(x.ravel(), device=device))
    latest = [list(itertools.accumulate(row, latest_positive)) for row in x]
    expected = [x.max(1, keepdims=True) + 0 * x, x.cumsum(1) - x, latest, np.sort(x), np.argsort(x, kind="stable")]
    np.testing.assert_array_equal(out, np.reshape(expected, (5, -1)))


def test_subgroups_take_any_operator(device):
    @td.kernel(workgroup=128)
    def collect(out, x):
        i = lang.global_index()
        out[0, i] = lang.subgroup_size().astype(td.int32)
        out[1, i] = lang.subgroup_inclusive_scan(x[i], latest_positive)
        out[2, i] = lang.subgroup_reduce(x[i], lambda a, b: a ^ b)
        out[3, i] = lang.subgroup_shuffle_down(x[i], 1)
        out[4, i] = lang.subgroup_shuffle_xor(x[i], lang.subgroup_size() - 1) + int(lang.subgroup_elect())

    x, out = np.random.default_rng(0).integers(-9, 9, 128, np.int32), td.zeros((5, 128), td.int32, device=device)
    collect[128](out, td.asarray(x, device=device))
    rows = x.reshape(-1, out.tolist()[0][0])
    expected = [
        [list(itertools.accumulate(row, latest_positive)) for row in rows],
        np.bitwise_xor.reduce(rows, 1, keepdims=True) + 0 * rows,
        np.hstack([rows[:, 1:], rows[:, -1:]]),
        rows[:, ::-1] + (np.arange(rows.shape[1]) == 0),
    ]
    np.testing.assert_array_equal(out[1:], np.reshape(expected, (4, -1)))


def test_a_formula_broadcasts_promotes_and_follows_its_closure(device):
    step = 1

    @td.formula
    def collatz(n, start, *, limit=99):
        count = start
        while n != 1 and count < limit:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            count += step
        return count, n == 1

    n, starts = td.asarray([[1], [6], [7]], td.int16, device=device), td.asarray([0, 90], td.int32, device=device)
    counts, is_done = collatz(n, starts)
    assert (counts.dtype, counts.tolist()) == (td.int32, [[0, 90], [8, 98], [16, 99]])
    assert is_done.tolist() == [[True, True], [True, True], [True, False]]
    assert collatz(n, 0, limit=10)[0].tolist() == [[0], [8], [10]]
    assert collatz(n[:0], 0)[0].shape == (0, 1)
    step = 2
    assert (collatz(n, starts)[0][1, 0], collatz(6, 0)) == (16, (16, True))
    assert_as_in_python(lambda x: collatz(x, 0)[0], device, [1, 6, 7])


def test_kernels_take_complex_arrays_and_numbers(device):
    @td.kernel
    def rotate(out, z, factor):
        column, row, _ = lang.global_coordinates()
        out[row, column] = lang.sqrt(z[column]) * factor + z.size if row else 1.5

    items = np.array([3 + 4j, -4, 2j], np.complex64)
    out = td.zeros((2, 3), td.complex64, device=device)
    rotate[3, 2](out, td.asarray(items, device=device), 1 - 2j)
    np.testing.assert_allclose(out, [[1.5] * 3, np.sqrt(items) * (1 - 2j) + 3], rtol=1e-6)


def test_rows_load_and_store_as_records(device):
    @dataclasses.dataclass
    class Particle:
        place: float
        speed: float

    @td.kernel
    def advance(particles, dt):
        i = lang.global_index()
        particle = particles.record(i, Particle)
        particle.place += dt * particle.speed
        particles[i] = particle

    particles = td.asarray([[0, 2], [1, -4]], td.float32, device=device)
    advance[2](particles, 0.5)
    assert particles.tolist() == [[1, 2], [-1, -4]]


def test_ballots_matches_and_bitwise_reductions_describe_the_subgroup(device):
    @td.kernel(workgroup=64)
    def votes(out):
        i, lane = lang.global_index(), lang.subgroup_lane()
        odd = lang.subgroup_ballot(lane % 2 == 1)
        alike = lang.subgroup_match(lane % 4, bits=2)
        earlier = (odd & lang.LaneMask.earlier()).count()
        bits = lang.subgroup_inclusive_bit_xor(lane)
        out[i] = lang.subgroup_size(), earlier, alike.first(), bits, odd.contains(lane).astype(td.uint32)

    out = td.zeros((64, 5), td.uint32, device=device)
    votes[64](out)
    size = int(out[0, 0])
    lanes = np.arange(size)
    expected = np.stack([lanes * 0 + size, lanes // 2, lanes % 4, np.bitwise_xor.accumulate(lanes), lanes % 2], 1)
    np.testing.assert_array_equal(out, np.tile(expected, (64 // size, 1)))


def test_fast_functions_are_near_the_accurate_ones(device):
    @td.kernel
    def approximate(x):
        i = lang.global_index()
        x[i] = lang.fast.divide(lang.fast.sin(x[i]), lang.fast.pow(x[i], 1.5))

    items = np.linspace(0.5, 3, 9, dtype=np.float32)
    x = td.asarray(items, device=device)
    approximate[9](x)
    np.testing.assert_allclose(x, np.sin(items) / items**1.5, atol=1e-3)


def test_the_checker_reports_races_and_strays_that_other_devices_hide():
    @td.kernel(workgroup=32)
    def reverse(x, *, waits, shift=0, view=lambda x: x):
        t, tile = lang.local_index(), lang.shared(32, x.dtype)
        tile[t] = view(x)[t + shift]
        if waits:
            lang.barrier()
        x[t] = tile[31 - t]

    def run(device="checker", **options):
        x = td.arange(32, device=device)
        reverse[32](x, **options)
        return x.tolist()

    assert run(waits=True) == run("interpreter", waits=False) == list(range(31, -1, -1))
    assert run(waits=True, shift=1, view=lang.View.clipped)[:2] == [0, 31]
    with pytest.raises(td.ExecutionError, match=r"test_kernel_library.py:\d+.*race"):
        run(waits=False)
    with pytest.raises(td.ExecutionError, match="reads item 32 of `x`"):
        run(waits=True, shift=1)
    with pytest.raises(td.ExecutionError, match="unchecked load of item 32"):
        run("interpreter", waits=True, shift=1, view=lang.View.unchecked)
