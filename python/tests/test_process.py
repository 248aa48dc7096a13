"""Imports, forks, signals and threads."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import treadle as td


def output_of(script, **variables):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables
    command = [sys.executable, "-c", f"import os, sys, treadle as td\n{script}"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_an_import_opens_no_device_and_a_fork_after_it_works():
    script = """
if os.fork() == 0:
    print((td.asarray([1, 2]) + 1).tolist())
else:
    sys.exit(os.wait()[1])
"""
    assert output_of(script) == "[2, 3]"


def test_a_fork_after_use_says_to_use_spawn_and_ends(device):
    script = """
x = td.asarray([1, 2]) + 1
td.eval(x)
if os.fork() == 0:
    for use in x.tolist, td.synchronize, lambda: td.asarray([1]), td.devices:
        try:
            use()
        except td.DeviceError as error:
            print("spawn" in str(error))
else:
    print(os.wait()[1], x.tolist())
"""
    assert output_of(script, TREADLE_DEVICE=device) == "True\n" * 4 + "0 [2, 3]"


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
print("auto chooses interpreter" in td.explain(x + 1), "too small" in td.explain(x + 1))
print({float(td.sum(x * x)) for _ in range(20)}, "auto chooses cpu" in td.explain(td.sum(x * x)))
print([name for name in ("libcuda", "libwgpu") if name in open("/proc/self/maps").read()])
"""
    assert output_of(script, TREADLE_DEVICE="auto") == "True True\n{14.0} True\n[]"
