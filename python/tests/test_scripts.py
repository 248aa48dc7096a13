"""python -m treadle, and %load_ext treadle. What plain Python does with a script is the expected result."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent / "scripts"
EXAMPLES = Path(__file__).parents[2] / "examples" / "scripts"


def run(*arguments, path=(), device="interpreter"):
    variables = {"PYTHONPATH": os.pathsep.join(map(str, [*path, *sys.path])), "TREADLE_DEVICE": device}
    environment = {name: value for name, value in (os.environ | variables).items() if name != "SCIPY_ARRAY_API"}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout, done.stderr


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "command",
    [
        [SCRIPTS / "habits.py"],
        [SCRIPTS / "libraries.py"],
        [SCRIPTS / "matrices.py"],
        [EXAMPLES / "heat.py", "8", "3"],
        [EXAMPLES / "fluid.py", "16", "2"],
        [EXAMPLES / "cells.py", "64"],
    ],
    ids=lambda command: command[0].name,
)
def test_a_script_prints_what_it_does_without_treadle(command):
    expected = run(*command)
    assert expected[0] == 0 and expected[1]
    assert run("-m", "treadle", *command) == expected


@pytest.mark.parametrize(
    "ending", ["sys.exit(3)", "raise KeyboardInterrupt", "np.dot(np.ones(2), np.ones(3))", "sys.path(sys.argv)", "1 +"]
)
def test_arguments_tracebacks_and_exit_codes_are_the_scripts(ending, tmp_path):
    head = "import sys, numpy as np\nprint(sys.argv, sys.path[0], __name__, __file__)\n"
    command = written(tmp_path / "script.py", f"{head}def main():\n    {ending}\nmain()\n"), "--report", "é"
    assert run("-m", "treadle", *command) == run(*command)


def test_scipys_signal_and_image_functions_run_on_the_device(tmp_path):
    script = """import numpy as np
from scipy import fft, integrate, ndimage, signal, stats
x = np.sin(np.arange(60) ** 1.5).reshape(6, 10)
smooth = signal.sosfiltfilt(signal.butter(2, 0.3, output="sos"), x.ravel())
peaks, found = signal.find_peaks(smooth, prominence=0.1)
print(peaks, found["prominences"].round(9), fft.dct(smooth, workers=-1)[:3].round(9))
print(integrate.cumulative_trapezoid(x[0]).round(9), stats.mode(x.round(), axis=None).count)
labels, count = ndimage.label(ndimage.median_filter(x, 3) > 0, np.ones((3, 3)))
print(count, ndimage.find_objects(labels), ndimage.shift(x, np.array([0.5, 1]), order=1).sum().round(9))
"""
    path = written(tmp_path / "s.py", script)
    status, printed, report = run("-m", "treadle", "--report", path)
    assert (status, printed) == run(path)[:2]
    assert re.findall(r"scipy\.[\w.]+", report) == ["scipy.signal.butter"]


def test_a_missing_script_is_a_usage_error():
    assert run("-m", "treadle", "absent.py") == (2, "", "treadle: there is no file 'absent.py'\n")
    assert run("-m", "treadle", "--report")[0] == 2


def test_own_modules_get_treadle_and_an_installed_library_numpy(tmp_path):
    making = "import numpy as np\nmade = type(np.zeros(3)).__module__\n"
    writing = "def write(x):\n    np.asarray(x)[0] = 7\n"
    written(tmp_path / "installed" / "library.py", making + writing)
    written(tmp_path / "own" / "module.py", making)
    script = """import library, module, numpy as np
print(module.made, library.made)
x = np.zeros(4)
library.write(x[1:])
try:
    list(map(library.write, [x]))
except ValueError as error:
    print(error)
print(x)
"""
    found = run("-m", "treadle", written(tmp_path / "own" / "script.py", script), path=[tmp_path / "installed"])
    assert found == (0, "treadle numpy\nassignment destination is read-only\n[0. 7. 0. 0.]\n", "")


KEEPING = """import types
def wrapped(x):
    return types.SimpleNamespace(view=x[...], memory=x.data)
"""


def run_with_keeper(script, tmp_path, *runner):
    written(tmp_path / "installed" / "library.py", KEEPING)
    script = written(tmp_path / "own" / "script.py", f"import library, numpy as np\n{script}")
    return run(*runner, script, path=[tmp_path / "installed"])


def test_a_write_through_what_a_function_kept_lands(tmp_path):
    script = """import copy
readers = [str, repr, list, np.sum, copy.copy, lambda x: 1 + x, lambda x: x.tolist(), lambda x: np.array([x, x])]
readers += [lambda x: [*x.flat], lambda x: x.T.max(), lambda x: f"{x}", lambda x: divmod(x, 2), lambda x: 13 in x]
x = np.zeros(3)
kept = library.wrapped(x)
for read in readers:
    kept.memory[1] += 1
    print(read(x))
grid = np.zeros((300, 200), order="F")
kept = library.wrapped(grid[1:])
for _ in range(40):
    kept.view[0, 1] += 1
    print(grid[1, 1])
library.wrapped(x[::-1]).view[0] = 5
memoryview(x)[0] = 7
print(x)
"""
    expected = run_with_keeper(script, tmp_path)
    assert expected[1].endswith("40.0\n[ 7. 13.  5.]\n")
    assert run_with_keeper(script, tmp_path, "-m", "treadle") == expected


@pytest.mark.parametrize("use", ["x[0] = 1", "for _ in range(40): x[0]"])
def test_such_a_write_raises_if_it_cannot_land(use, tmp_path):
    script = f"x = np.zeros(20_000)\nkept = library.wrapped(x)\n{use}\nkept.view[1] = 2\nx[1]\n"
    status, _, errors = run_with_keeper(script, tmp_path, "-m", "treadle")
    assert status == 1 and "library.wrapped kept an array" in errors


def test_the_report_lists_by_line_what_ran_where(tmp_path):
    script = """import numpy as np, treadle
x = np.random.rand(100_000)
total = np.sqrt(x).sum()
text = x.astype(str)
print(treadle.counters()["fallbacks"])
"""
    status, printed, report = run("-m", "treadle", "--report", written(tmp_path / "s.py", script), device="cpu")
    assert (status, printed) == (0, "2\n")
    assert [re.split("  +", line)[:-1] for line in report.splitlines()[1:4]] == [
        ["s.py:2", "800 kB", "numpy.random.rand"],
        ["s.py:3", "2", "2 on cpu:0", "8 B"],
        ["s.py:4", "800 kB", "ndarray.astype"],
    ]


def test_a_large_sparse_matrix_is_solved_and_multiplied_on_the_device(tmp_path):
    script = """import numpy as np, scipy.sparse.linalg, treadle
matrix = scipy.sparse.diags_array([-1.0, 4, -1], offsets=[-1, 0, 1], shape=(12_000, 12_000)).tocsr()
data = np.array(matrix.data)
matrix = scipy.sparse.csr_array((data, matrix.indices.copy(), matrix.indptr.copy()))
x = matrix @ np.ones(12_000)
treadle.set_strict(True)
x = matrix @ matrix.dot(x)
print(scipy.sparse.linalg.cg(matrix, x, rtol=1e-9)[0][:3].round(4))
matrix.data[0] = 9
print(data[0])
"""
    assert run("-m", "treadle", written(tmp_path / "s.py", script)) == (0, "[10.  3.  4.]\n9.0\n", "")


def test_ipython_loads_it_as_an_extension(tmp_path):
    cells = ["import numpy as np", "%load_ext treadle", "from scipy import fft", "x = fft.rfft(np.ones(4))"]
    cells += ["import hashlib; print(type(x).__module__, x.real, hashlib.md5(x.real * 0).hexdigest()[:4])"]
    cells += ["%%treadle_report\nx.astype(str);"]
    session = f"import IPython\nshell = IPython.InteractiveShell.instance(ipython_dir={str(tmp_path)!r})\n"
    status, printed, errors = run("-c", f"{session}for cell in {cells!r}: shell.run_cell(cell).raise_error()")
    assert status == 0, errors
    assert printed.startswith("treadle [4. 0. 0.] 1681\n") and "ndarray.astype" in printed
