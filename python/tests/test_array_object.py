import operator

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import treadle as td

ARITHMETIC = ["add", "sub", "mul", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
ITEMS = np.int32([[1, 2, 3], [4, 5, 6]])


def same(ours, theirs):
    assert isinstance(ours, td.Array)
    assert_array_equal(np.asarray(ours), theirs, strict=True)


@pytest.mark.parametrize("name", [*ARITHMETIC, "truediv", "lt", "le", "eq", "ne", "gt", "ge"])
def test_operators_take_numbers_lists_and_numpys_arrays_on_either_side(name):
    apply, x = getattr(operator, f"__{name}__"), td.asarray(ITEMS)
    for other in 3, np.int64(2), [3, 2, 1], ITEMS[0]:
        same(apply(x, other), apply(ITEMS, other))
        same(apply(other, x), apply(other, ITEMS))


def test_the_other_operators():
    x = td.asarray(ITEMS)
    for apply in operator.neg, operator.pos, operator.invert, abs, lambda x: divmod(x, 4)[0], lambda x: divmod(9, x)[1]:
        same(apply(x), apply(ITEMS))
    same(td.asarray([1.0]) * 10**30, np.array([1e30]))
    same(x == "text", ITEMS == "text")
    with pytest.raises(TypeError, match="unsupported operand"):
        x + None
    with pytest.raises(OverflowError):
        x + 2**40
    with pytest.raises(OverflowError):
        x + 2**70


@pytest.mark.parametrize("name", ARITHMETIC)
def test_an_operator_in_place_changes_its_views_but_no_copy_and_keeps_its_dtype(name):
    apply, x = getattr(operator, f"i{name}"), td.asarray(ITEMS)
    row, copied = x[0], x[0].copy()
    assert apply(x, np.int64([3, 2, 1])) is x
    expected = apply(ITEMS.copy(), np.int64([3, 2, 1]))
    same(x, expected)
    same(row, expected[0])
    same(copied, ITEMS[0])


def test_an_operator_in_place_changes_neither_kind_nor_shape():
    x = td.asarray(ITEMS[0])
    with pytest.raises(TypeError, match="float64 result to the int32"):
        x += 0.5
    with pytest.raises(ValueError, match=r"\(2, 3\).*\(3,\)"):
        x += ITEMS
    same(x, ITEMS[0])


@pytest.mark.parametrize(
    "key",
    [1, np.int8(-1), (), (..., None), np.s_[::-1, 1 : 10**30], [1, 0], ([0, 1], (2, 0)), [], ITEMS > 2, True, np.True_],
    ids=str,
)
def test_brackets_take_what_numpys_do(key):
    x, items = td.asarray(ITEMS), ITEMS.copy()
    same(x[key], items[key])
    x[key] = items[key] = 9
    same(x, items)


@pytest.mark.parametrize("key", [2, (0, 0, 0), 1.0, "a", [0.5], 10**30, [5]], ids=str)
def test_a_wrong_index_is_an_index_error(device, key):
    with pytest.raises(IndexError):
        td.asarray(ITEMS, device=device)[key].tolist()


def test_a_write_through_a_temporary_view_lands():
    x = td.asarray(ITEMS)
    x[0][1] = 5
    x.T[0] += 1
    row = x[0]
    row[2] = 9
    x[1] += 1
    assert (row.tolist(), x.tolist()) == ([2, 5, 9], [[2, 5, 9], [6, 6, 7]])


@pytest.mark.parametrize(
    "call",
    [
        "{}.sort()",
        "{}.fill(9)",
        "td.put({}, [0], [7])",
        "td.put_along_axis({}, td.asarray([0]), 7, 0)",
        "td.random.default_rng(0).shuffle({})",
        "td.random.default_rng(0).shuffle(x={})",
    ],
)
def test_a_call_that_works_in_place_changes_a_view_as_it_does_an_array(call):
    x = td.arange(20)[::-1]
    alone = x[:10].copy()
    eval(call.format("x[:10]"))
    eval(call.format("alone"))
    assert alone.tolist() != list(range(19, 9, -1))
    assert x.tolist() == alone.tolist() + list(range(9, -1, -1))


CALLS = """T mT real imag sum(0) prod(axis=1) min() max(1,keepdims=True) mean(1) var(0,ddof=1) std(1) all() any(0)
argmax(1) argmin() cumsum(1) cumprod() clip(2,4) conj() round() astype('f4') copy() reshape(3,2) reshape((-1,)) ravel()
flatten() transpose() transpose(1,0) swapaxes(0,1) diagonal(1) repeat(2,1) repeat(2,axis=0) take([2,0],1) nonzero()[1]
reshape(1,6).squeeze() reshape(1,6,1).squeeze(0)"""


@pytest.mark.parametrize("call", CALLS.split())
def test_methods_are_numpys(call):
    ours, theirs = eval(f"x.{call}", {"x": td.asarray(ITEMS)}), eval(f"x.{call}", {"x": ITEMS})
    assert_allclose(np.asarray(ours), theirs, strict=True)


def test_it_is_a_sequence_of_rows():
    x = td.asarray(ITEMS)
    assert (len(x), [row.tolist() for row in x], 5 in x, 7 in x) == (2, ITEMS.tolist(), True, False)
    assert (x.item(4), x.item(1, 2), x.nbytes, x.tobytes()) == (5, 6, 24, ITEMS.tobytes())


def test_repr_gives_the_items_the_dtype_and_a_fixed_device():
    assert repr(td.asarray(ITEMS, device="cpu")) == "Array([[1, 2, 3],\n       [4, 5, 6]], dtype=int32, device='cpu:0')"
    assert repr(td.asarray(1.5, td.bfloat16, device="auto")) == "Array(1.5, dtype=bfloat16)"
    items = np.arange(5000).reshape(50, 4, 25)
    assert str(td.asarray(items)) == str(items)


def test_repr_reads_only_the_edges_of_a_large_array():
    x = td.broadcast_to(td.asarray(7, device="auto"), (1 << 40,))
    assert repr(x) == f"Array([7, 7, 7, ..., 7, 7, 7], shape=({1 << 40},), dtype=int64)"


@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.absolute(x),
        lambda x: np.add(x, 1, dtype=np.float32),
        lambda x: np.add.reduce(x),
        lambda x: np.maximum.reduce(x, axis=None),
        lambda x: np.sum(x, 1),
        lambda x: np.clip(a=x, a_min=2, a_max=4),
        lambda x: np.amax(x, axis=0),
        lambda x: np.concatenate([x, ITEMS], 1),
        lambda x: np.where(x > 2, x, 0),
        lambda x: np.reshape(x, (3, 2)),
        lambda x: np.multiply(x, 2, out=x),
        lambda x: np.zeros_like(x),
        lambda x: np.ones_like(x, None, "F", True),
        lambda x: np.median(x, 0, None, False, True),
    ],
)
def test_numpys_functions_run_ours(call):
    same(call(td.asarray(ITEMS)), call(ITEMS.copy()))


def test_one_that_we_lack_is_named_and_nothing_is_read_back():
    x = td.asarray(ITEMS)
    before = td.counters()["readbacks"]
    with pytest.raises(TypeError, match=r"no numpy\.lib\.scimath\.sqrt"):
        np.emath.sqrt(x)
    with pytest.raises(TypeError, match=r"no numpy\.isnat"):
        np.isnat(x)
    assert (np.shape(x), td.counters()["readbacks"]) == ((2, 3), before)


def test_the_standards_inspection(device):
    info = td.asarray(1).__array_namespace__(api_version="2025.12").__array_namespace_info__()
    assert td.Device(device) in info.devices()
    assert info.default_dtypes(device=device)["real floating"] is td.asarray(1.0, device=device).dtype
    assert list(info.dtypes(device=device, kind="unsigned integer")) == ["uint8", "uint16", "uint32", "uint64"]
    assert (td.finfo(td.complex64).eps, td.finfo(td.bfloat16).eps, td.iinfo("int8").min) == (2**-23, 2**-7, -128)
    assert td.isdtype(td.bfloat16, ("bool", "real floating"))
    assert not td.isdtype(np.dtype(bool), "numeric")
