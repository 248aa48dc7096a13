"""Scalars, their types, and which functions give them."""

import collections.abc
import copy
import math
import numbers
import operator
import pickle
from fractions import Fraction

import numpy as np
import pytest
from against_numpy import DTYPES, assert_same

import treadle as td

ITEMS = np.float32([[1.5, -2.25], [3, 4]])


def outcome(function, argument):
    try:
        return function(argument)
    except (TypeError, ValueError, OverflowError) as error:
        return next(kind for kind in (TypeError, ValueError, OverflowError) if isinstance(error, kind))


EXPRESSIONS = """x[0,0] x[0,0,...] x.sum() x.sum(where=x>0) x.max(initial=9) x[:0].max(initial=9) x.mean(where=x>0)
x.std(where=x>0) x.argmax() x.trace() x.take(1) x.flat[1] next(x.flat) next(iter(x[0])) x[0]@x[1] xp.dot(x[0],x[1])
xp.vdot(x,x) xp.median(x) xp.quantile(x,.5) xp.ptp(x) xp.average(x) xp.einsum('ii',x) xp.einsum('ij,ij',x,x)
xp.einsum('',z) xp.linalg.det(x) xp.linalg.norm(x) xp.searchsorted(x[1],s) xp.digitize(s,x[1]) xp.interp(s,x[1],x[0])
xp.polyval(x[0],s) xp.trapezoid(x[0]) xp.hypot.reduce(x[0]) z z[()] z+1 -z z.copy() z.astype('f8') z.real xp.sinc(z)
xp.clip(z,0,1) xp.round(z) xp.nan_to_num(z) xp.isclose(z,z) z==None s s[()] s[...] s.copy() s.astype('f8') s.real s.imag
s.T s.conj() s.round() s.squeeze() s.reshape(()) s.view('i4') xp.real(s) xp.imag(s) xp.astype(s,'f8') xp.asarray(s)
xp.array(s) xp.copy(s) xp.zeros_like(s) xp.where(s>0,s,0) xp.float32(3) xp.int8(z) round(s,1)"""


@pytest.mark.parametrize("expression", EXPRESSIONS.split())
def test_a_result_is_a_scalar_where_numpys_is(expression):
    ours, theirs = (
        eval(expression, {"xp": xp, "x": (x := xp.asarray(ITEMS)), "s": x[0, 0], "z": xp.asarray(ITEMS[0, 0])})
        for xp in (td, np)
    )
    assert isinstance(ours, td.Array)
    assert isinstance(ours, td.Scalar) == td.isscalar(ours) == np.isscalar(theirs)
    assert isinstance(ours, td.ndarray) == isinstance(theirs, np.ndarray)
    assert_same(ours, theirs)


def test_a_scalar_is_immutable_and_keeps_its_value(device):
    x = td.asarray(ITEMS, device=device)
    first = kept = x[0, 0]
    first += 1
    x[0, 0] = 9
    td.asarray(kept)[...] = 7
    assert (float(first), float(kept), kept.flags.writeable) == (2.5, 1.5, False)
    with pytest.raises(TypeError):
        kept[...] = 0
    with pytest.raises(AttributeError):
        kept.real = 0


@pytest.mark.parametrize("number", [True, 7, -1, 2**63, 0.5, 3.0, math.inf, 1 + 2j], ids=str)
def test_a_scalar_hashes_as_pythons_number(number):
    scalar = td.asarray(number)[()]
    assert hash(scalar) == hash(number)
    assert {number: "found"}[scalar] == {scalar: "found"}[number]


def test_a_nan_keeps_one_hash_and_an_array_has_none():
    nan = td.float32("nan")
    assert nan in {nan}
    assert hash(nan) == hash(nan)
    with pytest.raises(TypeError, match="unhashable"):
        hash(td.asarray(1))


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_scalar_is_the_kind_of_number_that_numpys_is(dtype):
    ours, theirs = getattr(td, dtype)(1), getattr(np, dtype)(1)
    kinds = numbers.Number, numbers.Complex, numbers.Real, numbers.Rational, numbers.Integral
    for kind in (*kinds, collections.abc.Iterable, collections.abc.Hashable):
        assert isinstance(ours, kind) == isinstance(theirs, kind), kind
    assert (np.iterable(ours), hasattr(ours, "__len__"), outcome(len, ours)) == (False, False, TypeError)
    assert isinstance(ours, getattr(td, dtype))
    assert str(ours) == str(theirs)
    assert_same(ours, theirs)


CONVERSIONS = [round, math.floor, math.ceil, int, float, complex, bool, operator.index, "{:.3f}".format, "{}".format]


@pytest.mark.parametrize("number", [np.float32(2.5), np.float64(-3), np.float64("nan"), np.int8(-7)], ids=repr)
def test_conversions_are_numpys(number):
    for convert in (*CONVERSIONS, operator.methodcaller("is_integer"), lambda x: [1, 2] * x):
        ours, theirs = outcome(convert, td.asarray(number)[()]), outcome(convert, number)
        assert repr(ours) == repr(theirs), convert


def test_conversions_of_a_large_integer_are_exact():
    large = td.int64(2**62 + 1)
    assert {math.floor(large), math.ceil(large), math.trunc(large), round(large), Fraction(large)} == {2**62 + 1}
    assert (math.trunc(td.float32(-2.75)), td.float32(0.75).as_integer_ratio(), large.bit_count()) == (-2, (3, 4), 2)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_duplicate_keeps_the_class(duplicate):
    for original in td.float32(1.5), td.bfloat16(2), td.bool(True), td.asarray(1.5):
        assert (type(duplicate(original)), duplicate(original).item()) == (type(original), original.item())


def test_repr_makes_the_scalar_again():
    for scalar in td.float32(0.1), td.int8(-3), td.bool(True), td.complex64(1 - 2j), td.bfloat16(1.5):
        again = eval(repr(scalar), {"treadle": td})
        assert (again.dtype, again.item()) == (scalar.dtype, scalar.item())
    assert repr(td.float32(0.1)) == "treadle.float32(0.1)"


@pytest.mark.parametrize("name", DTYPES)
def test_a_scalar_type_stands_for_its_dtype(name):
    kind, dtype = getattr(td, name), np.dtype(name)
    assert td.zeros(1, kind).dtype is np.zeros(1, kind).dtype is np.dtype(kind) is dtype
    assert kind == dtype == kind == name
    assert kind != td.bfloat16
    assert (hash(kind), str(kind), kind.name, kind.itemsize, kind.kind) == (
        hash(dtype),
        name,
        name,
        dtype.itemsize,
        dtype.kind,
    )
    assert pickle.loads(pickle.dumps(kind)) is kind


def test_a_scalar_type_casts_checks_and_joins_any_device(device):
    assert_same(td.float32([1, 2]), np.float32([1, 2]))
    assert_same(td.asarray(ITEMS, device=device) * td.float16(2), ITEMS * np.float16(2))
    assert not isinstance(td.float32(1), td.float64)
    with pytest.raises(OverflowError):
        td.int8(300)


@pytest.mark.parametrize(
    "expression",
    [
        "host > s",
        "np.clip(host, s, None)",
        "np.hstack([host[0], s])",
        "np.lib.scimath.sqrt(s)",
        "np.lib.scimath.log(s)",
    ],
)
def test_numpy_takes_a_scalar_as_its_own_beside_its_arrays_or_if_we_lack_the_function(expression):
    ours, theirs = (eval(expression, {"np": np, "host": ITEMS, "s": xp.float32(2)}) for xp in (td, np))
    assert type(ours) is type(theirs)
    assert_same(ours, theirs)


def test_other_calls_of_numpy_on_a_scalar_stay_lazy():
    s, before = td.float32(2), td.counters()["readbacks"]
    results = np.sqrt(s), np.float32(3) * s, np.round(s), np.clip(td.asarray(ITEMS), s, ITEMS)
    assert all(isinstance(result, td.Array) for result in results)
    assert td.counters()["readbacks"] == before


def test_ndarray_makes_arrays():
    x = td.ndarray((2, 3), dtype=td.int8, order="F")
    assert (type(x), x.shape, x.dtype, x.strides) == (td.Array, (2, 3), np.int8, (1, 2))
    assert not isinstance(ITEMS, td.ndarray)
