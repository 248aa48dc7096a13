import array
import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as td

DTYPES = [*td.__array_namespace_info__().dtypes(device="auto"), "float16"]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (5,), (2, 3, 5)])
def test_arrays_come_back_as_they_went(device, dtype, shape):
    items = np.random.default_rng(1).integers(0, 100, shape).astype(dtype)
    x = td.asarray(items, device=device)
    assert (x.shape, x.dtype, x.ndim, x.size, x.device) == (shape, dtype, len(shape), items.size, device)
    assert_array_equal(np.asarray(x), items, strict=True)


def test_any_strides_and_byte_order_are_taken(device):
    items = np.arange(24, dtype=">i4").reshape(2, 3, 4)
    for view in items, items.T, items[::-1, :, ::2], np.broadcast_to(items[0, 0], (3, 4)):
        x = td.asarray(view, device=device)
        assert x.dtype is np.dtype("int32")
        assert x.tolist() == view.tolist()


@pytest.mark.parametrize(
    ("given", "dtype", "items"),
    [
        (True, td.bool, True),
        (2**63, td.uint64, 2**63),
        ([[1, 2.5]], td.float64, [[1, 2.5]]),
        ((1j,), td.complex128, [1j]),
        ([], td.float64, []),
        (range(3), td.int64, [0, 1, 2]),
        (b"ab", td.uint8, [97, 98]),
        (array.array("h", [-1, 2]), td.int16, [-1, 2]),
        (np.float32(1.5), td.float32, 1.5),
    ],
)
def test_python_objects_take_numpys_dtypes(given, dtype, items):
    x = td.asarray(given)
    assert x.dtype is np.dtype(dtype)
    assert x.tolist() == items


@pytest.mark.parametrize(
    ("given", "options", "error"),
    [
        ([[1], [2, 3]], {}, ValueError),
        (["a"], {}, TypeError),
        (None, {}, TypeError),
        (2**64, {}, OverflowError),
        (300, {"dtype": td.uint8}, OverflowError),
        (1, {"dtype": "float33"}, TypeError),
        (1, {"device": "abacus"}, ValueError),
        (1, {"device": "cpu:7"}, td.DeviceError),
        (1, {"device": 3.5}, TypeError),
        ([1], {"copy": False}, ValueError),
        ([np.ma.array([1, 2], mask=[True, False])], {}, TypeError),
        (np.ma.array([1, 2], mask=[True, False]), {}, TypeError),
    ],
)
def test_what_is_no_array_is_refused(given, options, error):
    with pytest.raises(error):
        td.asarray(given, **options)


def test_host_data_is_copied_before_the_call_returns(device):
    items = np.arange(1000)
    x = td.asarray(items, device=device)
    items[:] = 0
    assert x.tolist() == list(range(1000))


def test_an_array_is_itself_unless_a_copy_is_asked_for(device):
    x = td.asarray([1, 2], device=device)
    assert td.asarray(x) is x
    assert td.asarray(x, td.int64, device=device, copy=False) is x
    assert td.asarray(x, copy=True) is not x
    assert x.to_device("cpu").tolist() == [1, 2]


def test_pickles_and_copies_keep_items_dtype_and_device(device):
    x = td.asarray([[1.5, 2]], td.float32, device=device)
    for again in pickle.loads(pickle.dumps(x)), copy.copy(x), copy.deepcopy(x):
        assert (again.tolist(), again.dtype, again.device) == ([[1.5, 2]], td.float32, x.device)


def test_only_one_item_converts_to_a_number(device):
    x = td.asarray(3, device=device)
    assert (bool(x), int(x), float(x), complex(x), "abcd"[x], f"{x:03}") == (True, 3, 3.0, 3 + 0j, "d", "003")
    assert round(td.asarray(2.5, device=device)) == 2
    with pytest.raises(ValueError, match="ambiguous"):
        bool(td.asarray([1, 2], device=device))
    with pytest.raises(TypeError, match=r"shape \(2,\)"):
        float(td.asarray([1, 2], device=device))
    with pytest.raises(TypeError, match="integers"):
        range(td.asarray(1.0, device=device))
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_a_list_of_arrays_is_stacked_where_they_are(device):
    x = td.asarray(np.int32([1, 2]), device=device)
    before = td.counters()["readbacks"]
    both = td.asarray([[x[1], 7], x])
    assert td.counters()["readbacks"] == before
    assert (both.device, both.dtype, both.tolist()) == (x.device, td.int64, [[2, 7], [1, 2]])
    assert td.array([x, x], td.float32, device="interpreter").tolist() == [[1, 2], [1, 2]]
