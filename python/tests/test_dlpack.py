import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as td

HOSTS = ["cpu", "interpreter"]
DTYPES = [*td.__array_namespace_info__().dtypes(device="auto"), "float16"]


class Legacy:
    """A library from before DLPack 1, as producer and as consumer."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("through", [lambda array: array, Legacy])
def test_a_round_trip_keeps_the_memory_and_the_strides(dtype, through):
    items = np.arange(60).astype(dtype).reshape(3, 4, 5)
    for view in items, items.T, items[1:, ::2, 3], items[1, 2, 3, ...]:
        back = np.from_dlpack(through(td.from_dlpack(through(view), copy=False)))
        assert_array_equal(back, view, strict=True)
        assert (back.ctypes.data, back.strides) == (view.ctypes.data, view.strides)


@pytest.mark.parametrize("host", HOSTS)
def test_kernels_read_any_strides_from_any_start(host):
    items = np.arange(5000, dtype=np.float32)
    grid = items.reshape(50, 100)
    for view in items[1:], items[3:-2], items[::-3], grid[::-1, 7:].T, np.broadcast_to(items[:4], (3, 4)), grid[:0]:
        x = td.from_dlpack(view, device=host)
        assert x.device == host
        assert_array_equal(np.asarray(x + 1), view + 1, strict=True)
        assert_array_equal(np.from_dlpack(x), view, strict=True)


def test_items_that_are_not_aligned_are_copied():
    items = np.frombuffer(bytearray(41), np.int32, offset=1)
    items[:] = range(10)
    assert td.from_dlpack(items).tolist() == list(range(10))
    with pytest.raises(BufferError, match="aligned"):
        td.from_dlpack(items, copy=False)


def test_work_sees_what_shared_memory_held_when_it_was_recorded():
    items = np.ones(1 << 20, np.int32)
    x = td.from_dlpack(items)
    doubled, copied, also_copied = x * 2, x.copy(), td.from_dlpack(items, copy=True)
    items[:] = 5
    assert [np.unique(np.asarray(y)).tolist() for y in (doubled, copied, also_copied, x)] == [[2], [1], [1], [5]]


def test_a_write_reaches_borrowed_memory():
    items = np.zeros(4)
    x = td.asarray(items, copy=False)
    x[2] = 1
    x += 1
    assert items.tolist() == x.tolist() == [1, 1, 2, 1]


def test_a_consumers_write_reaches_only_the_array_that_it_took():
    x = td.asarray([1, 2, 3], device="cpu")
    sibling, pending, copied = x.copy(), x + 1, np.from_dlpack(x, copy=True)
    np.from_dlpack(x)[0] = 9
    assert [y.tolist() for y in (x, sibling, pending, copied)] == [[9, 2, 3], [1, 2, 3], [2, 3, 4], [1, 2, 3]]


@pytest.fixture(params=["flagged", "bytes", "mapped"])
def read_only(request, tmp_path):
    items = np.arange(12.0).reshape(3, 4)
    if request.param == "bytes":
        return np.frombuffer(items.tobytes()).reshape(3, 4)
    if request.param == "mapped":
        np.save(tmp_path / "items.npy", items)
        return np.load(tmp_path / "items.npy", mmap_mode="r")
    items.flags.writeable = False
    return items


@pytest.mark.parametrize("host", HOSTS)
def test_read_only_memory_is_lent_on_as_read_only(read_only, host):
    for x in td.from_dlpack(read_only, device=host), td.asarray(read_only, device=host, copy=False):
        for view in x, x[1], x.T, x[1:, ::2], x.reshape(-1), td.from_dlpack(x):
            back = np.from_dlpack(view)
            assert np.shares_memory(back, read_only)
            with pytest.raises(ValueError, match="read-only"):
                back[...] = 0


def test_what_is_made_from_read_only_memory_is_writable(read_only):
    x = td.from_dlpack(read_only)
    with pytest.raises(ValueError, match="read-only"):
        x[0, 0] = 5
    changed = x.copy()
    changed[0, 0] = 5
    for own in np.from_dlpack(x, copy=True), *map(np.from_dlpack, [x.copy(), x + 1, changed]):
        own[...] = -1
    assert_array_equal(read_only, np.arange(12).reshape(3, 4))


def test_a_legacy_consumer_is_refused_read_only_memory(read_only):
    x = td.from_dlpack(read_only)
    with pytest.raises(BufferError, match=r"read-only.*copy\(\)"):
        x[1].__dlpack__()
    assert_array_equal(np.from_dlpack(Legacy(x.copy())), read_only)


def test_memory_from_a_legacy_producer_is_not_said_to_be_writable():
    items = np.arange(3)
    assert not np.from_dlpack(td.from_dlpack(Legacy(items))).flags.writeable
    assert np.from_dlpack(td.from_dlpack(items)).flags.writeable


@pytest.mark.parametrize(
    "overlapping", ["xp.broadcast_to(x, (2, 3))", "xp.broadcast_to(x + 1, (2, 3))", "windows(x + 1, 2)"]
)
def test_items_that_overlap_are_read_only_or_set_apart(overlapping):
    items = np.arange(3)
    theirs = eval(overlapping, {"xp": np, "x": items, "windows": np.lib.stride_tricks.sliding_window_view})
    names = {"xp": td, "x": td.asarray(items, device="cpu"), "windows": td.sliding_window_view}
    flagged, apart = np.from_dlpack(eval(overlapping, names)), np.from_dlpack(Legacy(eval(overlapping, names)))
    assert_array_equal([flagged, apart], [theirs, theirs])
    assert not flagged.flags.writeable
    assert apart.flags.c_contiguous


def test_a_new_array_is_writable():
    x = td.zeros((2, 3), device="cpu")
    np.from_dlpack(x)[0, 1] = 7
    assert x.tolist() == [[0, 7, 0], [0, 0, 0]]


def test_a_producer_lives_as_long_as_the_array_and_no_longer():
    items = np.arange(10)
    watched = weakref.ref(items)
    x = td.from_dlpack(items)
    del items
    assert watched() is not None
    assert (x + 1).tolist() == list(range(1, 11))
    del x
    assert watched() is None


def test_exported_memory_is_freed_with_its_consumer_or_its_unused_capsule():
    gc.collect()
    before = td.counters()["bytes_in_use"]
    for take in np.from_dlpack, lambda x: x.__dlpack__(), lambda x: x.__dlpack__(max_version=(1, 0)):
        taken = take(td.asarray(np.zeros(1 << 20, np.uint8), device="cpu"))
        assert td.counters()["bytes_in_use"] >= before + (1 << 20)
        del taken
        assert td.counters()["bytes_in_use"] < before + (1 << 20)


def test_every_device_gives_a_finished_copy_to_the_cpu(device):
    x = td.asarray(np.arange(100_000, dtype=np.int32), device=device)
    assert_array_equal(np.from_dlpack(x * 3, device="cpu"), np.arange(100_000) * 3)
    assert_array_equal(np.from_dlpack(x[x < 3], device="cpu"), [0, 1, 2])
    assert td.from_dlpack(np.arange(3), device=device).device == device


def test_a_masked_array_is_refused():
    with pytest.raises(TypeError, match="from_dlpack: a masked array would lose its mask"):
        td.from_dlpack(np.ma.array([1, 2], mask=[True, False]))


def test_webgpu_shares_no_memory():
    x = td.asarray([1], device="webgpu")
    assert x.__dlpack_device__() == (15, 0)
    with pytest.raises(BufferError, match="copy on the CPU"):
        x.__dlpack__()
    with pytest.raises(BufferError, match="copy is False"):
        x.__dlpack__(dl_device=(1, 0), copy=False)
    with pytest.raises(BufferError, match="copy is False"):
        td.from_dlpack(np.arange(3), device="webgpu", copy=False)


def test_what_numpy_copies_does_not_see_the_producers_later_writes():
    items = np.arange(4)
    x = td.from_dlpack(items)
    assigned = td.zeros_like(x)
    assigned[:] = x
    copies = [
        assigned,
        td.concat([x]),
        td.stack([x])[0],
        td.tile(x, 2)[4:],
        td.repeat(x, 1),
        td.roll(x, 0),
        x.flatten(),
    ]
    copies += [
        td.pad(x, 0),
        +x,
        td.sort(x[None], axis=0)[0],
        x**1,
        td.round(x),
        td.floor(x),
        td.clip(x),
        x[None].sum(0),
    ]
    items[:] = -1
    assert [y.tolist() for y in copies] == [[0, 1, 2, 3]] * len(copies)
