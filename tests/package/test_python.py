import re
import shutil
import sys
import zipfile

import pytest
from commands import attempt, readme_example, run

# The README's example sums the roots of those of 10^8 uniform numbers that are above a half.
EXPECTED_TOTAL = 10**8 * (1 - 0.5**1.5) / 1.5


class Environment:
    """A new virtual environment, whose PATH has only a compiler with its tools, git and ccache."""

    def __init__(self, folder):
        self.folder = folder
        run(sys.executable, "-m", "venv", folder)
        for tool in "c++", "cc", "as", "ld", "ar", "nm", "ranlib", "strip", "uname", "git", "ccache":
            (folder / "bin" / tool).symlink_to(shutil.which(tool))
        self.python = folder / "bin/python"
        self.options = {"cwd": folder, "PATH": folder / "bin", "CXX": "c++", "SKBUILD_BUILD_DIR": "build"}

    def pip(self, *arguments):
        run(self.python, "-m", "pip", *arguments, **self.options)

    def output_of(self, script):
        return run(self.python, "-c", script, **self.options).strip()

    def error_of(self, script):
        done = attempt(self.python, "-c", f"import treadle as td\n{script}", **self.options)
        assert done.returncode != 0
        return done.stderr

    def check_readme_example(self):
        total = float(re.search(r"\d[\d.]*(e\+\d+)?", self.output_of(readme_example("python")))[0])
        assert total == pytest.approx(EXPECTED_TOTAL, rel=1e-3)


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the sdist alone, as `pip install` of an sdist builds it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--sdist", "--outdir", folder, repository, cwd=folder)
    (sdist,) = folder.glob("*.tar.gz")
    Environment(folder / "builder").pip("wheel", "--no-deps", "--no-cache-dir", "--wheel-dir", folder, sdist)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_is_small_and_holds_only_the_package(wheel):
    assert wheel.stat().st_size < 15e6
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0].split("-")[0] for name in names} == {"treadle"}
    assert sorted(name.split(".")[0] for name in names if ".so" in name) == ["treadle/_core", "treadle/libtreadle"]
    assert "treadle/py.typed" in names


def test_the_wheel_works_alone_and_each_extra_brings_its_part(wheel, tmp_path):
    environment = Environment(tmp_path)
    environment.pip("install", wheel)
    environment.check_readme_example()
    assert "package wgpu" in environment.error_of("td.ones(1, device='webgpu')")
    assert "package nvidia-cuda-nvrtc" in environment.error_of("td.ones(1, device='cuda:99')")

    environment.pip("install", f"{wheel}[webgpu,cuda,linalg,dask]")
    loaded = """
import re, sys, treadle as td
def loaded():
    paths = re.findall(r"/.*/lib(?:wgpu|nvrtc|cuda|vulkan|scipy_openblas(?!64)).*", open("/proc/self/maps").read())
    return sorted({path.split("site-packages/")[-1].split("/")[0] for path in paths} - {""}), len(paths) > 0
print(loaded(), "dask" in sys.modules)
print((td.arange(3, device="webgpu") * 2).tolist(), td.linalg.svdvals(td.eye(2) * 3).tolist(), loaded()[0])
"""
    assert environment.output_of(loaded).splitlines() == [
        "([], False) False",
        "[0, 2, 4] [3.0, 3.0] ['scipy_openblas32', 'wgpu']",
    ]

    # With no GPU nothing asks for NVRTC, so load the files that Treadle has been told of.
    nvrtc = """
import ctypes, treadle._vendor
paths = dict(treadle._vendor._libraries_in_wheels())
major, minor = ctypes.c_int(), ctypes.c_int()
ctypes.CDLL(paths["libnvrtc.so.13"]).nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
print("site-packages" in paths[f"libnvrtc-builtins.so.{major.value}.{minor.value}"])
"""
    assert environment.output_of(nvrtc) == "True"
    chunks = "import dask.array, treadle.dask; print(int(treadle.dask.asarray(dask.array.arange(5)).sum()))"
    assert environment.output_of(chunks) == "10"


def test_pip_installs_from_a_git_url(repository, tmp_path):
    environment = Environment(tmp_path)
    environment.pip("install", "--no-cache-dir", f"git+{repository.as_uri()}")
    environment.check_readme_example()
    # The back end is built in, and lacks only its library.
    assert "libwgpu_native.so: cannot open" in environment.error_of("td.ones(1, device='webgpu')")
