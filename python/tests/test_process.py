"""Imports, forks, signals and threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from subprocesses import output_of

import treadle as td


def test_an_import_opens_no_device_and_a_fork_after_it_works():
    script = """
if os.fork() == 0:
    print((td.asarray([1, 2]) + 1).tolist())
else:
    sys.exit(os.wait()[1])
"""
    assert output_of(script) == "[2, 3]"


def survives_fork(device):
    return device in ("cpu", "interpreter")


def test_a_fork_keeps_host_devices_and_their_queued_work_and_refuses_the_rest(device):
    script = """
x = td.cumsum(td.arange(200000) % 2)
td.eval(x)
if os.fork() == 0:
    for use in lambda: x[-1].item(), lambda: (x * 2).max().item(), lambda: td.asarray([1]).item():
        try:
            print(use())
        except td.DeviceError as error:
            print("spawn" in str(error))
    td.synchronize()
    print(td.arange(1000, device="cpu").sum().item())
else:
    print(os.wait()[1], x[-1].item())
"""
    expected = ["100000", "200000", "1"] if survives_fork(device) else ["True"] * 3
    assert output_of(script, TREADLE_DEVICE=device).splitlines() == [*expected, "499500", "0 100000"]


POOL = """
import multiprocessing
def total(x):
    return td.sum(x * 2).item()
def square(x):
    return (x * x).tolist()
x = td.arange(100000) + 1
td.eval(x)
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    for task, arrays in (total, [x, x[:10], x[:3]]), (square, [x[:2]]):
        try:
            print(pool.map(task, arrays, 1))
        except td.DeviceError as error:
            print("spawn" in str(error))
"""
POOL_RESULTS = "[10000100000, 110, 12]\n[[1, 4]]"


def test_a_pool_takes_arrays_or_its_error_reaches_the_parent(device):
    assert output_of(POOL, TREADLE_DEVICE=device) == (POOL_RESULTS if survives_fork(device) else "True\nTrue")


def test_auto_works_on_the_host_in_a_child_whose_parent_started_every_driver():
    assert output_of("td.devices()" + POOL, TREADLE_DEVICE="auto") == POOL_RESULTS


@pytest.mark.parametrize("forker", ["main", "other"])
def test_a_fork_while_another_thread_computes_leaves_the_child_sound(forker):
    script = """
import threading
stop = threading.Event()
def compute():
    while not stop.is_set():
        td.sin(td.arange(1 << 24, dtype=td.float32)).sum().item()
def fork():
    for _ in range(8):
        if os.fork() == 0:
            os._exit(td.arange(100000).sum().item() != 4999950000)
        print(os.wait()[1], end="")
    stop.set()
first, second = (fork, compute) if os.environ["FORKER"] == "main" else (compute, fork)
threading.Thread(target=second).start()
first()
"""
    assert output_of(script, TREADLE_DEVICE="cpu", FORKER=forker) == "0" * 8


def test_other_threads_run_while_an_item_is_waited_for():
    script = """
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
sums = td.sin(td.arange(1 << 42, dtype=td.float32, device="cpu")).reshape(2, -1).sum(1)
td.eval(sums)
threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    float(sums[0])
except KeyboardInterrupt:
    print("interrupted", flush=True)
os._exit(0)
"""
    assert output_of(script) == "interrupted"


def test_ctrl_c_ends_a_wait_during_which_other_threads_run():
    script = """
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
sums = td.sin(td.arange(1 << 38, dtype=td.float32, device="interpreter")).sum()
td.eval(sums)
threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    td.synchronize()
except KeyboardInterrupt:
    print("interrupted", flush=True)
os._exit(0)
"""
    assert output_of(script) == "interrupted"


def test_a_daemon_thread_at_work_does_not_spoil_the_exit():
    script = """
import threading
x, started = td.asarray([1.0]), threading.Event()
def work():
    while True:
        started.set()
        x + 1
threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    assert output_of(script) == ""


def test_threads_compute_and_write_to_one_array(device):
    results = td.zeros(4, dtype=td.int32, device=device)

    def work(k):
        x = td.asarray(np.arange(100, dtype=np.int32), device=device)
        for _ in range(20):
            x += k
            results[k] = x.max()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert results.tolist() == [99, 119, 139, 159]


def test_too_large_an_array_is_a_memory_error_and_work_goes_on(device):
    with pytest.raises(MemoryError):
        td.eval(td.arange(1 << 44, device=device))
    assert td.arange(3, device=device).tolist() == [0, 1, 2]


def test_a_script_on_small_arrays_stays_on_the_host_and_compiles_only_its_loops():
    script = """
x = td.asarray([1.0, 2.0, 3.0])
print(float(td.sum(x * x)), td.counters()["launches"], td.counters()["compiles"])
td.set_eager_limit(0)
print("auto chooses interpreter" in td.explain(x + 1), "too small" in td.explain(x + 1))
print({float(td.sum(x * x)) for _ in range(20)}, "auto chooses cpu" in td.explain(td.sum(x * x)))
print([name for name in ("libcuda", "libwgpu") if name in open("/proc/self/maps").read()])
"""
    assert output_of(script, TREADLE_DEVICE="auto") == "14.0 0 0\nTrue True\n{14.0} True\n[]"
