"""The command of one port, as a user runs it. The references run on the host."""

import gzip
import hashlib
import json
import os
import random
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

COMMAND = [*shlex.split(os.environ["TREADLE_EMULATOR"]), os.environ["TREADLE_COMMAND"]]
# In no one ANSI code page.
NAME = "данные 数据.bin"
# Text mode would change or stop at each of these.
AWKWARD = b"a\r\nb\n\x1a\x00c"


@pytest.fixture(autouse=True)
def in_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


def treadle(*arguments, status=0, **options):
    options = options or {"stdin": subprocess.DEVNULL}
    result = subprocess.run([*COMMAND, *arguments], capture_output=True, check=False, timeout=300, **options)
    assert result.returncode == status, result.stderr
    return result


def test_the_cpu_device_is_listed_and_a_missing_one_has_a_remedy():
    listing = treadle("devices").stdout.decode()
    assert "compiled by cc" in listing
    assert "wgpu-native" in listing


def test_files_and_pipes_hash_as_in_hashlib():
    # Large enough for several threads to read it.
    data = AWKWARD + random.Random(1).randbytes(1 << 20)
    Path(NAME).write_bytes(data)
    printed = treadle("hash", NAME, "-", input=AWKWARD).stdout.decode()
    assert printed == f"{hashlib.sha256(data).hexdigest()}  {NAME}\n{hashlib.sha256(AWKWARD).hexdigest()}  -\n"


def test_a_missing_file_is_reported_by_its_name():
    assert f"cannot read {NAME}: No such file or directory" in treadle("hash", NAME, status=2).stderr.decode()


def test_grep_walks_a_tree_as_gnu_grep_does():
    Path("tree/папка").mkdir(parents=True)
    lines = [f"line {k}{' Пароль' if k == 20 else ''}\r\n" for k in range(40)]
    for name in ("tree/папка/a.txt", "tree/b.log"):
        Path(name).write_bytes("".join(lines).encode())
    arguments = ["-12", "-rin", "пароль", "tree", "--include=*.txt"]
    expected = subprocess.run(["grep", *arguments], capture_output=True, check=True).stdout
    assert expected.count(b"\n") == 25
    assert treadle("grep", *arguments).stdout == expected


def test_grep_leaves_standard_input_after_the_last_line_that_it_took():
    Path("text").write_bytes(b"one\ntwo\nthree\n")
    with Path("text").open("rb", buffering=0) as file:
        assert treadle("grep", "-m1", "two", stdin=file).stdout == b"two\n"
        assert file.read() == b"three\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_search_reads_wide_text(encoding):
    before = "\ufeffaé€🧵 "
    Path("text").write_bytes((before + "é€🧵z").encode(encoding))
    hit = json.loads(treadle("search", "--json", "é€🧵z", "text").stdout)
    assert hit["start"] == len(before.encode(encoding))


def test_grep_looks_inside_gzip():
    Path("text.gz").write_bytes(gzip.compress(b"hay\n" * 100 + b"needle\n"))
    assert treadle("grep", "--decompress", "-n", "needle", "text.gz").stdout == b"101:needle\n"


def test_entropy_replaces_its_output_and_spares_its_input():
    data = np.random.default_rng(1).integers(0, 20, 4096, dtype=np.uint8)
    Path("input.npy").write_bytes(data.tobytes())
    Path("вывод.npy").write_bytes(b"older")
    windows = ["--window", "1024", "--stride", "1024"]
    treadle("entropy", "input.npy", *windows, "--out", "вывод.npy")
    shares = np.array([np.bincount(window) for window in data.reshape(4, -1)]) / 1024
    np.testing.assert_allclose(np.load("вывод.npy"), -(shares * np.log2(shares)).sum(axis=1), rtol=1e-5)

    treadle("entropy", "input.npy", *windows, "--out", "./input.npy", status=1)
    assert Path("input.npy").read_bytes() == data.tobytes()
    assert sorted(os.listdir()) == ["input.npy", "вывод.npy"]


def test_a_saved_kernel_compiles_alike_from_a_file_and_a_pipe():
    saved = (Path(__file__).parents[1] / "text/version1.tir").read_bytes()
    Path(NAME).write_bytes(saved)
    treadle("compile", NAME, "--target", "cuda", "--out", "kernel.cu")
    piped = treadle("compile", "-", "--target", "cuda", input=saved).stdout
    assert b"__global__" in piped
    assert b"\r" not in piped
    # Comments name the source.
    assert re.sub(b"//.*", b"", Path("kernel.cu").read_bytes()) == re.sub(b"//.*", b"", piped)
