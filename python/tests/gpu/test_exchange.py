"""DLPack against PyTorch, CuPy and JAX on an NVIDIA GPU: pytest python/tests/gpu"""

import importlib
import os
import subprocess
import sys
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as td

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
LARGE = 1 << 26


class Torch:
    def __init__(self):
        self.module = importlib.import_module("torch")

    def upload(self, items):
        return self.module.from_numpy(items).cuda()

    def download(self, array):
        return array.cpu().numpy()

    def address(self, array):
        return array.data_ptr()

    def own_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())


class CuPy:
    def __init__(self):
        self.module = importlib.import_module("cupy")

    def upload(self, items):
        return self.module.asarray(items)

    def download(self, array):
        return array.get()

    def address(self, array):
        return array.data.ptr

    def own_stream(self):
        return self.module.cuda.Stream(non_blocking=True)


class Jax:
    def __init__(self):
        self.module = importlib.import_module("jax.numpy")

    def upload(self, items):
        return self.module.asarray(items)

    def download(self, array):
        return np.asarray(array)

    def address(self, array):
        return array.unsafe_buffer_pointer()


@pytest.fixture(params=[Torch, CuPy, Jax])
def peer(request):
    return request.param()


@pytest.fixture(params=[Torch, CuPy])
def peer_with_views(request):
    return request.param()


def slow_count(turns):
    """`turns` in every item, from that many launches."""
    x = td.zeros(LARGE, dtype=td.int32, device="cuda")
    for _ in range(turns):
        x = x + 1
        td.eval(x)
    return x


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float16", "float32", "complex64"])
def test_a_round_trip_copies_nothing(peer, dtype):
    items = np.arange(600).astype(dtype).reshape(20, 30)
    theirs = peer.upload(items)
    ours = td.from_dlpack(theirs, copy=False)
    assert ours.device == "cuda"
    assert_array_equal(np.asarray(ours), items, strict=True)
    assert peer.address(peer.module.from_dlpack(ours)) == peer.address(theirs)


def test_a_result_handed_over_straight_after_launch_is_finished(peer):
    for turns in 50, 51:
        assert peer.download(peer.module.from_dlpack(slow_count(turns)).min()) == turns


def test_it_is_finished_for_a_stream_of_the_consumers_own(peer_with_views):
    with peer_with_views.own_stream():
        test_a_result_handed_over_straight_after_launch_is_finished(peer_with_views)


def test_a_result_taken_straight_after_launch_is_finished(peer):
    theirs = peer.upload(np.zeros(LARGE, np.int32))
    for turns in 50, 100:
        for _ in range(50):
            theirs = theirs + 1
        assert int(td.from_dlpack(theirs).min()) == turns


def test_strides_and_unaligned_starts_cross_both_ways(peer_with_views):
    peer = peer_with_views
    items = np.arange(6000, dtype=np.float32).reshape(60, 100)
    for cut in lambda x: x.T, lambda x: x[3:, 1::3], lambda x: x.reshape(-1)[1:], lambda x: x[:0]:
        assert_array_equal(np.asarray(td.asarray(cut(peer.upload(items))) + 1), cut(items) + 1)
        assert_array_equal(peer.download(peer.module.from_dlpack(cut(td.asarray(items, device="cuda")))), cut(items))
    assert_array_equal(peer.download(peer.module.from_dlpack(td.asarray(items, device="cuda")[::-1])), items[::-1])


def test_borrowed_memory_is_not_reused_under_queued_work(peer_with_views):
    peer = peer_with_views
    theirs = peer.upload(np.ones(LARGE, np.int32))
    total = slow_count(50) + td.from_dlpack(theirs)
    zeros = theirs * 0
    del theirs
    assert peer.download((zeros + 7).min()) == 7
    assert (int(total.min()), int(total.max())) == (51, 51)


def test_borrowed_memory_is_given_back():
    theirs = CuPy().upload(np.ones(LARGE, np.int32))
    watched = weakref.ref(theirs)
    total = td.from_dlpack(theirs).sum()
    del theirs
    assert int(total) == LARGE
    del total
    assert watched() is None


def test_a_fork_after_gpu_use_says_to_use_spawn():
    script = """
import os, treadle as td
x = td.asarray([1], device="cuda")
if os.fork() == 0:
    print(x + 1)
else:
    os.wait()
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, timeout=60, check=True)
    assert b"spawn" in done.stderr


def test_the_cuda_array_interface_shares_both_ways():
    cupy = importlib.import_module("cupy")

    class Described:
        def __init__(self, array):
            self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__

    expected = np.arange(24).reshape(4, 6).astype(np.complex64)
    theirs = cupy.asarray(expected)
    borrowed = td.asarray(Described(theirs[::-1, 1::2]))
    borrowed += 1
    td.synchronize()
    expected[::-1, 1::2] += 1
    assert_array_equal(theirs.get(), expected)

    ours = td.asarray(expected, device="cuda") * 2
    lent = cupy.asarray(Described(ours.T[1:]))
    assert_array_equal(lent.get(), 2 * expected.T[1:])
    lent[...] = 0
    cupy.cuda.Device().synchronize()
    assert not ours[:, 1:].any() and not hasattr(td.ones(3, device="cpu"), "__cuda_array_interface__")
