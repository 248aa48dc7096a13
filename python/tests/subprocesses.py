"""Runs a script in a process of its own, with `os`, `sys` and `td` imported."""

import os
import subprocess
import sys


def run_script(script, prefix=(), **variables):
    """`prefix` is a command that runs the rest of its line. A variable that is None is unset."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables
    environment = {name: str(value) for name, value in environment.items() if value is not None}
    command = [*prefix, sys.executable, "-c", f"import os, sys, treadle as td\n{script}"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)


def output_of(script, prefix=(), **variables):
    done = run_script(script, prefix, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
