"""Floats are evaluated as written, and long sums are repeatable and accurate."""

import numpy as np
import pytest

import treadle as td
from treadle import lang


def scale_of(device):
    """How many items a test of long sums takes: a hundred million where that is quick."""
    is_emulated = device == "interpreter" or (device in ("vulkan", "webgpu") and "cuda:0" not in td.devices())
    return 10**6 if is_emulated else 10**8


def test_an_expression_is_not_reassociated_or_folded(device):
    large, one = td.asarray(np.float32([1e8]), device=device), td.asarray(np.float32([1]), device=device)
    assert ((large + one) - large).item() == 0
    assert ((one + 1e8) - 1e8).item() == 0
    i = td.asarray(np.int32([3]), device=device)
    assert np.isnan((large * np.inf * (i - i).astype(td.float32)).item())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_whole_quotients_and_roots_are_exact(device, dtype):
    whole = np.arange(1, 4000, dtype=dtype)
    x = td.asarray(whole, device=device)
    for result in (x * 49) / 49, (x * x[::-1]) / x[::-1], td.sqrt(x * x):
        np.testing.assert_array_equal(np.asarray(result), whole)


def test_a_kernels_kahan_sum_compensates(device):
    @td.kernel
    def kahan(total, x):
        with lang.if_(lang.global_index() == 0):
            running, lost = lang.Var(0, td.float32), lang.Var(0, td.float32)
            with lang.for_(x.size) as k:
                corrected = x[k] - lost.value
                following = running.value + corrected
                lost.value = (following - running.value) - corrected
                running.value = following
            total[0] = running.value

    total = td.zeros(1, dtype=td.float32, device=device)
    kahan[1](total, td.asarray(np.full(20000, 0.1, np.float32), device=device))
    assert total.item() == 2000


def test_relaxed_floats_are_right_where_order_does_not_matter(device):
    @td.kernel
    def affine(x):
        with lang.relaxed():
            result = x[lang.global_index()] * 3 + 1
        x[lang.global_index()] = result

    x = td.arange(4, dtype=td.float32, device=device)
    affine[4](x)
    assert x.tolist() == [1, 4, 7, 10]

    (x * 2 + 5).tolist()
    compiles = td.counters()["compiles"]
    assert not td.set_relaxed_floats(True)
    try:
        assert (x * 2 + 5).tolist() == [7, 13, 19, 25]
    finally:
        assert td.set_relaxed_floats(False)
    assert td.counters()["compiles"] == compiles + 1


def test_a_cumulative_sum_has_the_same_bits_on_every_run(device):
    x = td.random.default_rng(0, device=device).random(min(scale_of(device), 1 << 26), td.float32)
    td.eval(x)
    first = td.cumsum(x)
    assert all(td.array_equal(td.cumsum(x), first) for _ in range(4))
    assert first[-1].item() == pytest.approx(td.sum(x, dtype=td.float64).item(), rel=2e-6)


@pytest.mark.parametrize("bins", [4, 10**5])
def test_one_bin_sums_very_many_weights_accurately(device, bins):
    count = scale_of(device)
    # The first items of each tile fill the cache of bins in shared memory, so the busy bin may find no room there.
    position = td.arange(count, dtype=td.int32, device=device)
    values = td.where(position % 16384 < 4096, 1 + position % (bins - 1), 0)
    weights = td.full(count, 0.1, dtype=td.float32, device=device)
    sums, _ = td.histogram(values.astype(td.float32), bins, range=(0, bins), weights=weights)
    assert sums[0].item() == pytest.approx(float(np.float32(0.1)) * td.sum(values == 0).item(), rel=2e-7)
