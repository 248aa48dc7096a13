"""Two worker processes on this machine, each with a device of its own."""

import os
import signal

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster, wait
from search_oracles import by_hyperscan, listed

import treadle as td
import treadle.dask

DEVICES = ["cpu:0", "interpreter:0"]
PATTERNS = [rb"(?s)begin.*end", rb"\b[a-c]{9,}\b", rb"(?m)^abc", rb"end$"]
NOISE = np.random.default_rng(1).choice(list(b"aaabbbccc \n"), 40_000).astype(np.uint8).tobytes()
TEXT = NOISE[:9000] + b"begin" + NOISE[9000:30_000] + b"end" + NOISE[30_000:] + b"end"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("workers"),
        ) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(td.dask.Devices("cpu", "interpreter"))
        client.run(td.set_strict, True)
        yield client


def devices_of(client):
    return client.run(lambda: td.zeros(1).device.name)


def total_of(client, counter):
    return sum(counters[counter] for counters in client.run(td.counters).values())


def test_workers_share_out_the_devices_and_the_cores(client):
    assert sorted(devices_of(client).values()) == DEVICES
    first, second = client.run(os.sched_getaffinity, 0).values()
    assert first | second == os.sched_getaffinity(0)
    assert len(first) + len(second) == max(len(first | second), 2)


@pytest.mark.parametrize("wrap", [lambda x: [x], lambda x: x, lambda x: np.fromiter([x], object)], ids=range(3))
def test_an_array_lands_on_the_device_of_the_worker_that_it_moves_to(client, wrap):
    devices = devices_of(client)
    source, target = devices
    made = client.submit(lambda: wrap(td.arange(5) * 2), workers=[source], pure=False)

    def unwrap(held):
        return held if isinstance(held, td.Array) else held[0]

    assert client.submit(lambda held: unwrap(held).device.name, made, workers=[target]).result() == devices[target]
    gathered = unwrap(made.result())
    assert (gathered.tolist(), gathered.device) == ([0, 2, 4, 6, 8], td.zeros(1).device)


def test_a_chunks_operations_are_one_kernel_on_its_worker(client):
    items = np.random.default_rng(2).random(60_000)
    x = td.dask.asarray(da.from_array(items, 10_000)).persist()
    wait(x)
    launches, read = total_of(client, "launches"), total_of(client, "readback_bytes")
    y = (da.sin(x) * da.exp(-x / 10) + x**2).persist()
    wait(y)
    assert total_of(client, "launches") - launches == 6
    # A chunk is read back only if Dask moves it.
    assert total_of(client, "readback_bytes") - read <= items.nbytes
    np.testing.assert_allclose(np.asarray(y.compute()), np.sin(items) * np.exp(-items / 10) + items**2, rtol=1e-12)


def test_chunks_of_both_workers_combine(client):
    items = np.random.default_rng(3).random((60, 20))
    x = td.dask.asarray(da.from_array(items, (10, 20)))
    centred = (x - x.mean(axis=0)).rechunk((30, 5))
    np.testing.assert_allclose(np.asarray((centred.T @ centred / 59).compute()), np.cov(items.T), atol=1e-12)


def test_an_error_in_a_kernel_reaches_the_client(client):
    x = td.dask.asarray(da.arange(8, chunks=2))
    wrong = x.map_blocks(lambda chunk: chunk[chunk + 100], meta=x._meta)
    for result in wrong, wrong.sum(), wrong.mean(), wrong[:1], wrong.rechunk(3) + 1:
        with pytest.raises(IndexError, match="out of bounds"):
            np.asarray(result.compute())


def test_a_file_gives_the_results_of_one_machine(client, tmp_path):
    path = tmp_path / "text"
    path.write_bytes(TEXT)
    assert listed(td.dask.search(path, PATTERNS, regex=True, chunk_bytes=4096).compute()) == by_hyperscan(
        TEXT, PATTERNS
    )
    entropy = td.dask.sliding_entropy(path, 300, 7, chunk_bytes=4096).compute()
    assert entropy.tobytes() == td.bytes.sliding_entropy(TEXT, 300, 7).tobytes()


def test_results_are_the_same_if_a_worker_is_killed_midway(client, tmp_path):
    mark = tmp_path / "killed"

    def kill_own_worker_once(chunk, block_id=None):
        if block_id == (6,) and not mark.exists():
            mark.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    (tmp_path / "text").write_bytes(TEXT)
    data = td.dask.from_file(tmp_path / "text", chunk_bytes=4096)
    data = data.map_blocks(kill_own_worker_once, meta=data._meta)
    workers = set(client.run(os.getpid).values())
    work = client.compute([td.dask.search(data, PATTERNS, regex=True), td.dask.sliding_entropy(data, 300, 7)])
    hits, entropy = client.gather(work)
    assert int(mark.read_text()) in workers
    assert listed(hits) == by_hyperscan(TEXT, PATTERNS)
    assert entropy.tobytes() == td.bytes.sliding_entropy(TEXT, 300, 7).tobytes()
    client.wait_for_workers(2, timeout=60)
    assert sorted(devices_of(client).values()) == DEVICES


def test_a_missing_device_is_named(client):
    with pytest.raises(td.DeviceError, match="hip"):
        client.register_plugin(td.dask.Devices("hip:7", "hip:8"))
    client.register_plugin(td.dask.Devices("cpu", "interpreter"))
    assert sorted(devices_of(client).values()) == DEVICES


def test_more_workers_than_devices_is_an_error(client):
    with pytest.raises(td.DeviceError, match="more workers than its devices"):
        client.register_plugin(td.dask.Devices("cpu"))
    client.register_plugin(td.dask.Devices("cpu", "interpreter"))
    assert sorted(devices_of(client).values()) == DEVICES
