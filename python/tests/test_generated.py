import inspect
import subprocess
import sys
from pathlib import Path

import treadle as td

GENERATOR = Path(__file__).parents[2] / "scripts" / "generate.py"


def test_the_wrappers_and_the_list_of_functions_follow_the_table():
    command = [sys.executable, GENERATOR, "--check", Path(td.__file__).parents[1]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_every_documented_row_is_public_with_its_docstring():
    rows = td._core.call_any("documented_operations")
    assert len(rows) > 100
    for name, _, doc, _, _ in rows:
        namespace, _, own = name.rpartition(".")
        function = getattr(getattr(td, namespace) if namespace else td, own)
        assert inspect.getdoc(function).split() == doc.split(), name
