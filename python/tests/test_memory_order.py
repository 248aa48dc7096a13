"""Which Python functions give views and which give new arrays, and how their items lie. NumPy is the oracle."""

import copy
import pickle

import numpy as np
import pytest
from against_numpy import assert_same

import treadle as td

LAYOUTS = {"C": "base", "F": "base.T", "permuted": "base.transpose(1, 0, 2)", "sliced": "base[::-1, :, ::2]"}

EXPRESSIONS = """x.copy() x.copy('F') x.copy('A') x.copy('K') xp.copy(x) xp.copy(x,'C') copy.copy(x) xp.asarray(x)
xp.asarray(x,order='C') xp.asarray(x,order='F') xp.array(x) xp.array(x,order='F') xp.array(x,copy=None,ndmin=4)[0]
xp.ascontiguousarray(x) xp.asfortranarray(x) x.astype('f4') x.astype('f4',copy=False) x.astype('i4','C') x.flatten()
x.flatten('F') x.flatten('K') x.ravel() x.ravel('F') x.ravel('A') x.ravel('K') x.reshape(-1,2) x.reshape(2,-1,order='F')
x.reshape(-1,order='A') x.reshape(-1,copy=True) x.view() x.view('i4') x.conj() xp.conj(x) x.real
x.flat[1:] x.flat.copy()
xp.zeros_like(x) xp.ones_like(x,order='F') xp.zeros_like(x,order='A') xp.full_like(x,2,shape=(3,2,4)) xp.atleast_3d(x)
xp.atleast_2d(x,x)[1] xp.fliplr(x) xp.flipud(x) xp.rot90(x) xp.rot90(x,4) xp.array_split(x,2)[0] xp.hsplit(x,[2])[0]
xp.vsplit(x,[2])[0] xp.dsplit(x,[2])[0] xp.diff(x,0) xp.einsum('ijk->kji',x) xp.einsum('iij->ij',x[:2,:2])
xp.einsum('ijk,->ijk',x,x[0,0,1]).copy() xp.clip(x,None,None).copy() xp.delete(x,[]) xp.append(x,[]).astype('f4')
xp.zeros((2,3),'f4','F') xp.ones((2,3),order='F') xp.full((2,3),1,order='F') xp.eye(2,3,order='F')"""


def evaluated(xp, layout, source):
    base = xp.arange(24, dtype="float32").reshape(2, 3, 4)
    names = {"xp": xp, "copy": copy, "base": base, "x": eval(LAYOUTS[layout])}
    *statements, expression = source.split("; ")
    exec("\n".join(statements), names)  # noqa: S102
    return base, eval(expression, names)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("expression", EXPRESSIONS.split())
def test_a_result_has_numpys_layout_and_is_a_view_where_numpys_is(expression, layout):
    (our_base, ours), (their_base, theirs) = (evaluated(xp, layout, expression) for xp in (td, np))
    assert_same(ours, theirs)
    assert (ours.strides, td.shares_memory(ours, our_base)) == (theirs.strides, np.shares_memory(theirs, their_base))
    for flag in "C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE":
        assert ours.flags[flag] == getattr(ours.flags, flag.lower()) == theirs.flags[flag]
    ours[...] = theirs[...] = -1
    assert_same(our_base, their_base)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "source",
    [
        "x.flat[5] = -1; x.flat[-1] = -2; x",
        "x.flat[::5] += 100; x",
        "x.flat[1:8] = [-1, -2]; x",
        "x.flat[[3, 0]] = -1; x.flat[[[0, 3]]]",
        "x.flat[x.flat > 7] = -1; x",
        "x.flat = [7, 8, 9]; x",
        "[item for item in x.flat]",
        "items = x.flat; next(items); items.index, items.coords, len(items), xp.asarray(items)",
        "x.real = 3; x",
        "z = x.astype('c8'); z.imag = x; z.real += 1; z",
        "x.put([0, 5], [-1]); x",
        "x[0].fill(-1); x[1].sort(0); x",
        "xp.fill_diagonal(x[0], [-1, -2]); xp.fill_diagonal(x[:2, :2, :2], -3); x",
        "xp.putmask(x, x > 7, [-1, -2, -3]); x",
        "xp.place(x, x > 7, [-1, -2, -3]); x",
        "v = base[1:]; v.shape = 2, -1; v[1] = -1; v",
        "[*x.tobytes('F'), *x.tobytes('A')]",
        "[xp.shares_memory(base.ravel()[::4], base.ravel()[k::6]) for k in range(6)]",
    ],
)
def test_attributes_read_and_write_as_numpys(source, layout):
    assert_same(*(evaluated(xp, layout, source) for xp in (td, np)))


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("x.reshape(-1, copy=False)", ValueError),
        ("xp.asarray(x, order='C', copy=False)", ValueError),
        ("x.copy('Z')", ValueError),
        ("xp.zeros(2, order='K')", ValueError),
        ("x.shape = -1; x", AttributeError),
        ("x.imag = 1; x", TypeError),
        ("x.flat[24]", IndexError),
        ("x.flat[0, 0]", IndexError),
        ("x.flags.writeable = False; x.fill(0)", ValueError),
        ("x.astype('i4', casting='safe')", TypeError),
    ],
)
def test_what_numpy_refuses_is_refused(source, error):
    for xp in np, td:
        with pytest.raises(error):
            evaluated(xp, "F", source)


def test_column_major_data_keeps_its_order(device):
    items = np.asfortranarray(np.arange(6, dtype=np.int32).reshape(2, 3))
    x = td.asarray(items, device=device)
    for ours in x, pickle.loads(pickle.dumps(x)):
        assert ours.strides == items.strides
        assert_same(ours, items)


def test_as_strided_is_a_view_that_stays_in_its_base(device):
    x = td.arange(6, dtype=td.int32, device=device)
    td.as_strided(x[1:], (2, 2), (12, 4))[...] = -1
    assert x.tolist() == [0, -1, -1, 3, -1, -1]
    with pytest.raises(ValueError, match="read-only"):
        td.as_strided(x, writeable=False)[0] = 1
    with pytest.raises(ValueError):
        td.as_strided(x, (7,), (4,))
