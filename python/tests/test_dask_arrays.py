"""Treadle's arrays as the chunks of Dask's, in one process. NumPy's chunks give the expected values."""

import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pytest
from dask.sizeof import sizeof
from dask.tokenize import tokenize
from distributed.protocol import deserialize, serialize

import treadle as td
import treadle.dask

ITEMS = np.random.default_rng(0).random((12, 8))


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def assigned(x):
    x = x.copy()
    x[2:9, 1] = 5
    return x


OPERATIONS = {
    "elementwise": lambda x: da.where(x > 0.5, da.sin(x), x**2) + ITEMS,
    "sum": lambda x: x.sum(),
    "mean": lambda x: x.mean(axis=0),
    "std": lambda x: x.std(axis=1, ddof=1),
    "nanmax": lambda x: da.nanmax(x, axis=0),
    "argmin": lambda x: x.argmin(axis=0),
    "cumsum": lambda x: x.cumsum(axis=0),
    "slices": lambda x: x[1:11:2, ::-1],
    "indices": lambda x: x[[1, 10, 3]],
    "mask": lambda x: x[x[:, 0] > 0.5],
    "assignment": assigned,
    "rechunk": lambda x: x.rechunk((3, 8)),
    "concatenate": lambda x: da.concatenate([x, x[::-1] * 2]),
    "tensordot": lambda x: da.tensordot(x, x, axes=([0], [0])),
    "matmul": lambda x: x @ x.T,
    "einsum": lambda x: da.einsum("ij,kj->k", x, x),
    "map_blocks": lambda x: x.map_blocks(lambda chunk: np.exp(chunk) * 2),
    "map_overlap": lambda x: x.map_overlap(lambda chunk: np.roll(chunk, 1, 0), depth=1, boundary=0),
    "like": lambda x: da.ones_like(x) + da.tril(x),
    "percentile": lambda x: da.percentile(x.ravel(), [25, 50]),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_operations_keep_treadles_chunks(name):
    x = da.from_array(ITEMS, (7, 5))
    expected = OPERATIONS[name](x).compute()
    result = OPERATIONS[name](td.dask.asarray(x)).compute()
    assert isinstance(result, td.Array)
    np.testing.assert_allclose(np.asarray(result), expected, rtol=1e-12, strict=True)


def test_chunks_go_back_to_numpy():
    result = td.dask.to_numpy(td.dask.asarray(da.from_array(ITEMS, 5)) * 2).compute()
    assert isinstance(result, np.ndarray)
    np.testing.assert_array_equal(result, ITEMS * 2)


def test_a_token_depends_on_the_items_alone(device):
    x = td.asarray([1, 2, 3, 4], td.int32, device=device)
    assert tokenize(x) == tokenize(td.arange(1, 5, dtype=td.int32, device="interpreter"))
    assert len({tokenize(y) for y in (x, x + 1, x.reshape(2, 2), x.astype(td.uint32))}) == 4


def test_measuring_a_chunk_does_its_work(device):
    x = td.sqrt(td.asarray(ITEMS, td.float32, device=device)) + 1
    before = td.counters()
    assert sizeof(x) == ITEMS.size * 4
    measured = td.counters()
    np.asarray(x)
    assert measured["readbacks"] == before["readbacks"]
    assert td.counters()["launches"] == measured["launches"] == before["launches"] + 1


@pytest.mark.parametrize("dtype", [td.bool, td.bfloat16, td.int16, td.complex64], ids=str)
@pytest.mark.parametrize("index", [np.s_[::2, ::-1], np.s_[:0], np.s_[1, 1]], ids=["strided", "empty", "number"])
def test_a_serialised_chunk_lands_on_the_default_device(dtype, index, monkeypatch):
    x = td.asarray(ITEMS * 3, device="interpreter").astype(dtype)[index]
    header, frames = serialize(x, serializers=["dask"], on_error="raise")
    monkeypatch.setenv("TREADLE_DEVICE", "cpu")
    arrived = deserialize(header, frames)
    assert (arrived.device, arrived.dtype, arrived.shape) == ("cpu", dtype, x.shape)
    assert arrived.tobytes() == x.tobytes()


def test_pending_chunks_do_not_pile_up_without_a_cluster(monkeypatch):
    monkeypatch.setenv("TREADLE_DEVICE", "cpu")
    chunk = 1 << 22
    x = td.dask.asarray(da.ones(24 * chunk, dtype=np.float32, chunks=chunk))
    td.Device("cpu")
    td.reset_peak_bytes()
    before = td.counters()["bytes_in_use"]
    assert float((x * 2).sum().compute()) == 48 * chunk
    assert td.counters()["peak_bytes"] - before <= 6 * 4 * chunk


def test_dask_is_imported_only_when_asked_for_and_is_named_if_missing():
    program = "import sys, treadle; assert 'dask' not in sys.modules; sys.modules['dask'] = None; import treadle.dask"
    program = f"import sys; sys.path[:] = {sys.path}; {program}"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert "pip install 'dask[array,distributed]'" in result.stderr
