"""`out=`, `where=`, `dtype=`, `casting=` and `initial=`. The sweep has their values; here is where results land."""

import inspect
import pickle

import numpy as np
import pytest
from against_numpy import assert_same, sample

import treadle as td

X, Y = sample((3, 4), "float32", 1), sample((3, 4), "float32", 2)
MASK = X > 0

# Each gives a result of the shape beside it, and OUT is where `out` goes.
CALLS = {
    "xp.add(x, y, OUT)": (3, 4),
    "xp.exp(x, OUT)": (3, 4),
    "xp.clip(x, -0.5, y, OUT)": (3, 4),
    "xp.round(x, 1, OUT)": (3, 4),
    "xp.isposinf(x, OUT)": (3, 4),
    "xp.sum(x, 0, None, OUT)": (4,),
    "xp.nanprod(x, 1, None, OUT)": (3,),
    "xp.max(x, None, OUT)": (),
    "xp.any(x, 0, OUT)": (4,),
    "xp.mean(x, 1, None, OUT)": (3,),
    "xp.std(x, 0, None, OUT)": (4,),
    "xp.ptp(x, 0, OUT)": (4,),
    "xp.median(x, 0, OUT)": (4,),
    "xp.percentile(x, 50, 0, OUT)": (4,),
    "xp.cumsum(x, 1, None, OUT)": (3, 4),
    "xp.matmul(x, y.T, OUT)": (3, 3),
    "xp.vecdot(x, y, OUT)": (3,),
    "xp.outer(x[0], y[:, 0], OUT)": (4, 3),
    "xp.trace(x, 0, 0, 1, None, OUT)": (),
    "xp.take(x, [2, 0], 1, OUT)": (3, 2),
    "xp.concatenate([x, y], 0, OUT)": (6, 4),
    "xp.stack([x, y], 1, OUT)": (3, 2, 4),
    "xp.fft.irfft(x, 6, -1, None, OUT)": (3, 6),
    "xp.add.reduce(x, 0, None, OUT)": (4,),
    "xp.maximum.accumulate(x, 0, None, OUT)": (3, 4),
    "xp.add.reduceat(x, [0, 2], 0, None, OUT)": (2, 4),
    "x.sum(0, None, OUT)": (4,),
    "x.min(1, OUT)": (3,),
    "x.var(0, None, OUT)": (4,),
    "x.cumprod(0, None, OUT)": (3, 4),
    "x.clip(0, 1, OUT)": (3, 4),
    "x.take([1], 0, OUT)": (1, 4),
}


def run(source, xp, convert, **arrays):
    """Runs statements on copies of the arrays, and gives the names that they leave."""
    names = {"xp": xp, "np": np} | {name: convert(items) for name, items in arrays.items()}
    exec(source, names)  # noqa: S102
    return names


def compare_all(source, device, xp=td, **arrays):
    """Every array, and `result` if there is one, must end as NumPy's does."""
    theirs = run(source, np, np.copy, **arrays)
    ours = run(source, xp, lambda items: td.asarray(items, device=device), **arrays)
    for name in theirs.keys() & {*arrays, "result"}:
        assert_same(ours[name], theirs[name], atol=1e-6, label=f"{name} after {source}")


@pytest.mark.parametrize("xp", [td, np], ids=["treadle", "numpy"])
@pytest.mark.parametrize("out", ["view", "out=view"])
@pytest.mark.parametrize("call", CALLS)
def test_a_result_lands_in_a_view_which_is_returned(call, out, xp):
    source = f"view = base[..., 1]; assert {call.replace('OUT', out)} is view"
    compare_all(source, "interpreter", xp, x=X, y=Y, base=np.full((*CALLS[call], 2), 7, np.float32))


@pytest.mark.parametrize("call", CALLS)
def test_an_out_of_another_shape_is_refused_and_left_alone(call):
    out = td.full((5, 5), 7, td.float32)
    with pytest.raises(ValueError, match="shape"):
        eval(call.replace("OUT", "out"), {"xp": td, "x": td.asarray(X), "y": td.asarray(Y), "out": out})
    assert_same(out, np.full((5, 5), 7, np.float32))


@pytest.mark.parametrize("xp", [td, np], ids=["treadle", "numpy"])
@pytest.mark.parametrize(
    "source",
    [
        "xp.multiply(x, x, x)",
        "xp.add(x[:-1], x[1:], out=x[1:])",
        "xp.negative(x[::-1], out=(x,))",
        "xp.add(x[0], 1, out=y)",
        "xp.add(x[0, :1], 1, out=y[0])",
        "xp.add(x, y, out=x, where=m)",
        "xp.sqrt(x, out=y, where=m)",
        "xp.add(x, 1, out=y, where=[True, False, False, True])",
        "xp.add(x, 1, out=y, where=False)",
        "xp.clip(x, 0, 0.5, out=y, where=m)",
        "xp.less(x, y, out=m)",
        "xp.multiply(x, 3, out=i, casting='unsafe')",
        "xp.power(i, i, out=i, where=i >= 0)",
        "xp.divmod(i, 4, i, x)",
        "result = xp.divmod(i, 4, out=(None, i))",
        "result = xp.add(i, i, dtype='float32')",
        "result = xp.add(x, y, dtype='int8', casting='unsafe')",
        "result = xp.add(x, y, order='F').strides",
        "xp.argmax(x, 0, i[0])",
        "xp.sum(i, 0, out=x[0])",
        "xp.cumsum(x, 0, out=x)",
        "xp.matmul(x[:, :3], x, out=x)",
        "result = xp.dot(x, x.T, xp.empty_like(x, shape=(3, 3)))",
        "xp.einsum('ij,ij->j', x, y, out=x[0])",
        "xp.concatenate([y[2:], y[:2]], out=x)",
        "result = xp.hstack([i, x], dtype='int16', casting='unsafe')",
        "result = x.sum(0, initial=5, where=m), x.max(1, initial=-9, where=m), x[:0].min(0, initial=2)",
        "result = x.mean(where=m), x.var(where=m, ddof=1), xp.all(x > -1, 1, where=~m)",
        "xp.copyto(x, y[0], where=m)",
        "xp.copyto(i, x, 'unsafe')",
        "xp.nan_to_num(xp.divide(x, m, out=x), copy=False, posinf=1, neginf=-1)",
    ],
)
def test_a_program_writes_what_numpys_does(device, source, xp):
    with np.errstate(all="ignore"):
        compare_all(source, device, xp, x=X, y=Y, m=MASK, i=sample((3, 4), "int64"))


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("xp.add(x, 1, out=i)", TypeError),
        ("xp.add(x, i, casting='no')", TypeError),
        ("xp.add(x, i, casting='equiv')", TypeError),
        ("xp.add(x, 1, dtype='int64')", TypeError),
        ("xp.add(i, 1, out=x, casting='safe')", TypeError),
        ("xp.add(x, 1, out=x, casting='some')", ValueError),
        ("xp.add(x, 1, out=[0])", TypeError),
        ("xp.add(x[0, 0], 1, out=x[0, 0])", TypeError),
        ("xp.add(x, 1, out=(x, x))", ValueError),
        ("xp.add(x, 1, x, out=x)", TypeError),
        ("xp.add(x, 1, out=x[0])", ValueError),
        ("xp.add(x[None], 1, out=x)", ValueError),
        ("xp.add(x, 1, out=x, where=i)", TypeError),
        ("xp.add(x, 1, out=xp.broadcast_to(x[0], (3, 4)))", ValueError),
        ("xp.add(x, 1, colour=1)", TypeError),
        ("xp.divmod(x, 2, out=x)", TypeError),
        ("xp.max(x, where=x > 0)", ValueError),
        ("xp.sum(x[0], where=x > 0)", ValueError),
        ("xp.sum(x, initial=[1, 2])", ValueError),
        ("xp.concatenate([x], out=x, dtype='float32')", TypeError),
        ("xp.concatenate([x], out=i)", TypeError),
        ("xp.copyto(i, x)", TypeError),
        ("xp.copyto(i, 0.5)", TypeError),
    ],
)
def test_what_numpy_refuses_is_refused(source, error):
    for xp in np, td:
        with pytest.raises(error):
            run(source, xp, xp.array, x=X, i=sample((3, 4), "int64"))


def test_a_python_number_is_weak_under_every_rule():
    for casting in "no", "equiv", "safe":
        assert_same(td.add(td.asarray(X), 1.5, casting=casting), X + 1.5)


@pytest.mark.parametrize(
    "source",
    ["host += x", "np.multiply(x, 2, out=host, where=m)", "np.cumsum(x, 0, out=host)", "np.copyto(host, x[0])"],
)
def test_a_numpy_array_takes_a_result_by_a_counted_readback(device, source):
    theirs = run(source, np, np.copy, host=Y, x=X, m=MASK)["host"]
    host, before = Y.copy(), td.counters()["readbacks"]
    names = {"np": np, "host": host, "x": td.asarray(X, device=device), "m": td.asarray(MASK, device=device)}
    exec(source, names)  # noqa: S102
    assert names["host"] is host
    assert td.counters()["readbacks"] > before
    assert_same(host, theirs)


def test_a_masked_length_stays_on_the_device(device):
    x = td.asarray(X, device=device)
    kept, before = x[x > 0], td.counters()["readbacks"]
    td.multiply(kept, kept, out=kept)
    assert td.counters()["readbacks"] == before
    assert_same(kept, X[MASK] ** 2)


def test_an_ellipsis_asks_for_an_array_in_the_place_of_a_scalar():
    assert type(td.add(1, 2, out=...)) is td.Array


def test_a_ufunc_shows_its_keywords_and_pickles_by_name():
    assert list(inspect.signature(td.add).parameters) == ["x1", "x2", "out", "where", "dtype", "casting", "order"]
    assert pickle.loads(pickle.dumps(td.add)) is td.add
