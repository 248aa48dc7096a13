"""Ctrl-C abandons the work that is queued on the host. That work would take hours, so no test needs a clock."""

import signal
import sys

import pytest
from subprocesses import output_of

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")

PRELUDE = """
import signal, threading
import numpy as np
from treadle import lang

@td.kernel(workgroup=1)
def grind(out):
    total = out[0]
    for k in range(lang.global_index() % 7 + 1000):
        total = lang.sqrt(total + 2)
    out[lang.global_index() % 4096] = total

def start_grinding():
    out = td.zeros(4096, td.float32)
    grind[2**31 - 1](out)
    return out

def fails(read):
    try:
        read()
    except td.ExecutionError as error:
        return "abandoned" in str(error)
    return False

def interrupt(array):
    "A signal may come before the wait begins, so it is repeated until the work is gone."
    def handler(*_):
        if armed:
            raise KeyboardInterrupt
    signal.signal(signal.SIGALRM, handler)
    while True:
        try:
            armed = True
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            is_gone = fails(array.tolist)
            armed = False
            signal.setitimer(signal.ITIMER_REAL, 0)
            assert is_gone
            return
        except KeyboardInterrupt:
            pass
"""


def run(script, device="cpu"):
    assert output_of(PRELUDE + script + "\nprint('done')", TREADLE_DEVICE=device) == "done"


@pytest.mark.parametrize("host", ["cpu", "interpreter"])
def test_every_use_of_an_abandoned_array_raises_and_other_arrays_are_intact(host):
    script = """
finished = td.arange(20000) * 2
td.eval(finished)
td.synchronize()
lost = start_grinding()
eager_limit = td.set_eager_limit(0)
queued, recorded = lost * 2, lost + 1
td.eval(queued)
td.set_eager_limit(eager_limit)
interrupt(lost)

def after_a_write(array):
    array[:10] = 0
    return array.tolist()

@td.kernel
def write_one(out):
    out[0] = 1

assert fails(queued.tolist) and fails(recorded.tolist)
assert fails(lambda: float(lost[7])) and fails(lambda: float(lost[7]))
assert fails(lambda: float(lost.sum())) and fails(lambda: np.asarray(lost))
assert fails(lambda: lost.to_device("checker").tolist())
spoilt, sound = lost - 1, finished[:4096] - 1
td.eval(spoilt, sound)
assert sound.tolist() == list(range(-1, 8191, 2)) and fails(spoilt.tolist)
assert fails(lambda: after_a_write(recorded))
write_one[1](queued)
assert fails(queued.tolist)
assert fails(lambda: np.from_dlpack(lost))
assert finished.tolist() == list(range(0, 40000, 2))
lost = td.zeros_like(lost)
assert float(lost.sum()) == 0
td.synchronize()
"""
    run(script, host)


def test_small_work_behind_the_abandoned_work_is_done_unless_it_depends_on_that():
    script = """
td.set_eager_limit(0)
weights = td.asarray(np.ones(1000))
lost = start_grinding()
weights[0] = 5
dependent = lost[:10] + 1
td.eval(weights)
td.eval(dependent)
interrupt(lost)
assert weights.tolist() == [5] + [1] * 999 and fails(dependent.tolist)
"""
    run(script)


def test_the_work_of_another_thread_is_not_abandoned():
    script = """
x = td.arange(1 << 22)
td.eval(x)
td.synchronize()
has_queued, was_interrupted, seen = threading.Event(), threading.Event(), []
def other():
    y = td.cumsum(x % 2)
    td.eval(y)
    has_queued.set()
    was_interrupted.wait()
    seen.append((int(y[-1]), fails(lost.tolist)))
thread = threading.Thread(target=other)
thread.start()
has_queued.wait()
lost = start_grinding()
interrupt(lost)
was_interrupted.set()
thread.join()
assert seen == [(1 << 21, True)]
"""
    run(script)


def test_an_unchanged_numpy_script_goes_on_after_an_interrupt(tmp_path):
    path = tmp_path / "script.py"
    path.write_text("""
import signal
import numpy as np
x = np.linspace(0, 1, 1 << 20)
x.tolist()
distances = np.sin(x[:, None] - x).sum(1)
signal.signal(signal.SIGALRM, signal.default_int_handler)
while True:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        try:
            distances.tolist()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        continue
    except RuntimeError as error:
        print("abandoned" in str(error), round(float(x.sum())))
        break
""")
    launch = f"os.execv({sys.executable!r}, [{sys.executable!r}, '-m', 'treadle', {str(path)!r}])"
    assert output_of(launch, TREADLE_DEVICE="cpu") == f"True {1 << 19}"
