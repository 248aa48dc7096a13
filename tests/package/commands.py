import os
import re
import shlex
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
WGPU = CHECKOUT / ".deps/wgpu"
CMAKE_ARGS = shlex.split(os.environ.get("CMAKE_ARGS", ""))
HELPING_VARIABLES = ("PYTHONPATH", "LD_LIBRARY_PATH", "CMAKE_PREFIX_PATH", "CONDA_PREFIX", "TREADLE_DEVICE")


def attempt(*command, cwd=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in HELPING_VARIABLES}
    environment |= {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)


def run(*command, **options):
    """Its output, if it succeeds."""
    done = attempt(*command, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-6000:]}\n{done.stderr[-6000:]}"
    return done.stdout


def readme_example(language):
    return re.search(f"```{language}\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)[1]
