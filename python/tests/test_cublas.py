"""Which cuBLAS takes a product. The driver, NVRTC and cuBLAS are mocks, so no GPU is needed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import treadle as td

MOCKS = Path(__file__).with_name("mock_cuda")
DRIVER_API = Path(__file__).parents[2] / "src/backends/cuda/api.hpp"
PRODUCT = """
import numpy as np, treadle as td
x = td.asarray(np.ones((256, 256), np.float32), device="cuda")
print("named" if "cuBLAS" in td.explain(x @ x) else "unnamed", flush=True)
td.eval(x @ x)
"""


def build(library, *arguments):
    library.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-shared", "-fPIC", f"-Wl,-soname,{library.name}", "-o", library, *arguments], check=True)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """A folder with a driver, and with wheels whose libraries the system's loader cannot find."""
    root = tmp_path_factory.mktemp("machine")
    others = root / "others.c"
    names = set(re.findall(r"ROW\((\w+)", DRIVER_API.read_text()))
    others.write_text("".join(f"__attribute__((weak)) int {name}() {{ return 0; }}\n" for name in names))
    build(root / "libcuda.so.1", MOCKS / "driver.c", others)
    for major, nvrtc, cublas in (13, "cu13", "cu13"), (12, "cuda_nvrtc", "cublas"):
        for name in f"libnvrtc.so.{major}", f"libnvrtc-builtins.so.{major}.0":
            build(root / "nvidia" / nvrtc / "lib" / name, f"-DMAJOR={major}", MOCKS / "nvrtc.c", others)
        folder = root / "nvidia" / cublas / "lib"
        build(folder / f"libcublasLt.so.{major}", others)
        linked = ["-Wl,--no-as-needed", folder / f"libcublasLt.so.{major}"]
        build(folder / f"libcublas.so.{major}", f"-DMAJOR={major}", MOCKS / "cublas.c", *linked)
    # This one comes first among those of its name, and has none of the functions.
    build(root / "nvidia/cu13/lib/libcublas.so.12", others)
    (root / "nvidia/__init__.py").touch()
    return root


def events(machine, driver, card, **faults):
    settings = {
        "PYTHONPATH": f"{machine}:{Path(td.__file__).parents[1]}",
        "LD_LIBRARY_PATH": str(machine),
        "TREADLE_CACHE_DIR": str(machine / "cache"),
        "MOCK_DRIVER": str(driver),
        "MOCK_CARD": str(card),
    }
    output = subprocess.check_output([sys.executable, "-c", PRODUCT], env=os.environ | settings | faults, text=True)
    return list(dict.fromkeys(output.splitlines()))


@pytest.mark.parametrize(
    ("driver", "card", "major"), [(13000, 90, 13), (13000, 75, 13), (12040, 90, 12), (13000, 70, 12)]
)
def test_the_newest_cublas_that_suits_the_driver_and_the_card_comes_from_its_wheel(machine, driver, card, major):
    assert events(machine, driver, card) == ["named", f"cuBLAS {major}"]


def test_a_cublas_that_does_not_start_gives_way(machine):
    assert events(machine, 13000, 90, MOCK_CREATE_FAILS="13") == ["named", "cuBLAS 12"]
    assert events(machine, 13000, 90, MOCK_CREATE_FAILS="13 12") == ["unnamed", "kernel"]


def test_a_product_that_cublas_lacks_runs_our_kernel(machine):
    assert events(machine, 13000, 90, MOCK_GEMM_STATUS="15") == ["named", "kernel"]
