"""Machines whose folders, limits, compilers and libraries are not the usual ones."""

import os
import shutil
import subprocess

import pytest
from subprocesses import output_of, run_script

SUM = "td.set_eager_limit(0); print(td.arange(1000, device='cpu').sum().item(), td.counters()['disk_hits'] != 0)"


def build_library(path, source):
    subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", path], input=source, text=True, check=True)
    return path


def test_the_kernel_cache_is_private_whatever_the_umask(tmp_path):
    folder = tmp_path / "new" / "cache"
    assert output_of("os.umask(0)\n" + SUM, TREADLE_CACHE_DIR=folder) == "499500 False"
    assert {path.stat().st_mode & 0o777 for path in (folder.parent, folder)} == {0o700}
    assert {entry.stat().st_mode & 0o777 for entry in folder.iterdir()} == {0o600}
    assert output_of(SUM, TREADLE_CACHE_DIR=folder) == "499500 True"


def test_code_that_others_could_have_written_is_not_loaded(tmp_path):
    output_of(SUM, TREADLE_CACHE_DIR=tmp_path)
    for entry in tmp_path.iterdir():
        entry.chmod(0o620)
    assert output_of(SUM, TREADLE_CACHE_DIR=tmp_path) == "499500 False"
    tmp_path.chmod(0o707)
    assert output_of(SUM, TREADLE_CACHE_DIR=tmp_path) == "499500 False"
    tmp_path.chmod(0o755)
    assert output_of(SUM, TREADLE_CACHE_DIR=tmp_path) == "499500 True"

    # Only root can give a file away, so this process passes for another user instead.
    another_user = build_library(tmp_path / "user.so", f"unsigned geteuid(void) {{ return {os.geteuid() + 1}; }}")
    assert output_of(SUM, TREADLE_CACHE_DIR=tmp_path, LD_PRELOAD=another_user) == "499500 False"


def test_the_default_cache_folder_is_closed_if_it_was_open(tmp_path):
    (tmp_path / "treadle").mkdir()
    (tmp_path / "treadle").chmod(0o775)
    hits = [output_of(SUM, XDG_CACHE_HOME=tmp_path, TREADLE_CACHE_DIR=None).split()[1] for _ in range(2)]
    assert (hits, (tmp_path / "treadle").stat().st_mode & 0o777) == (["False", "True"], 0o700)


def test_the_cpu_works_with_a_temporary_folder_that_is_missing_or_a_file(tmp_path):
    (tmp_path / "file").touch(0o777)
    for name in "missing", "file":
        assert output_of(SUM, TMPDIR=tmp_path / name, TREADLE_CACHE_DIR=tmp_path / f"{name}-cache") == "499500 False"


# Mounting takes privileges, so this stands in for volumes whose paths start with NOEXEC.
NOEXEC_VOLUMES = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
int statvfs(const char* path, struct statvfs* volume) {
  const int status = ((int (*)(const char*, struct statvfs*))dlsym(RTLD_NEXT, "statvfs"))(path, volume);
  if (strstr(path, getenv("NOEXEC")) == path) volume->f_flag |= ST_NOEXEC;
  return status;
}
"""

AUTO_THEN_CPU = """
for _ in range(5):
    total = (td.arange(1 << 18) % 3).sum().item()
print(total)
try:
    td.Device("cpu")
except td.DeviceError as error:
    print(error)
"""


def test_kernels_are_loaded_from_a_volume_that_allows_it(tmp_path):
    volumes = build_library(tmp_path / "volumes.so", NOEXEC_VOLUMES)
    script = SUM + "\nprint(os.environ['TMPDIR'] + '/treadle-' in open('/proc/self/maps').read())"
    assert output_of(script, TMPDIR=tmp_path, NOEXEC="none", LD_PRELOAD=volumes).endswith("True")
    assert output_of(script, TMPDIR=tmp_path, NOEXEC=tmp_path, LD_PRELOAD=volumes).endswith("False")

    printed = output_of(AUTO_THEN_CPU, NOEXEC="/", LD_PRELOAD=volumes, TREADLE_DEVICE="auto")
    assert printed.startswith("262143\ncpu is not available") and "noexec" in printed


def test_auto_passes_over_a_compiler_that_cannot_link_and_the_cpu_says_why(tmp_path):
    compiler = tmp_path / "cc"
    compiler.write_text(f"""#!/bin/sh
case "$*" in *" -E "*) exec {shutil.which("cc")} "$@";; esac
echo "ld: cannot find crti.o"; exit 1
""")
    compiler.chmod(0o755)
    printed = output_of(AUTO_THEN_CPU, PATH=f"{tmp_path}:{os.environ['PATH']}", TREADLE_DEVICE="auto")
    assert printed.startswith("262143\ncpu is not available") and "cannot find crti.o" in printed


def test_without_a_compiler_a_program_is_told_once_what_to_install(tmp_path):
    script = "for size in 10, 20000: print(int(td.arange(size).sum()))"
    done = run_script(script, PATH=tmp_path, TREADLE_DEVICE="auto")
    assert done.stdout.split() == ["45", "199990000"]
    assert done.stderr.count("apt install gcc") == 1


def test_a_warm_start_runs_no_compiler(tmp_path):
    log, compiler = tmp_path / "log", tmp_path / "cc"
    compiler.write_text(f'#!/bin/sh\necho >> {log}\nexec {shutil.which("cc")} "$@"\n')
    compiler.chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TREADLE_CACHE_DIR": tmp_path / "cache"}
    script = "print(int(td.arange(100000, device='cpu').sum()))"
    assert output_of(script, **variables) == "4999950000"
    log.unlink()
    assert output_of(script, **variables) == "4999950000"
    assert not log.exists()


def test_large_local_arrays_fit_whatever_the_stack_limit():
    script = """
from treadle import lang
@td.kernel
def reverse(out):
    i = lang.global_index()
    items = lang.local(3000, td.float32)
    with lang.for_(3000) as k:
        items[k] = k.astype(td.float32) + i.astype(td.float32)
    lang.barrier()
    out[i] = items[2999 - i]
out = td.zeros(1024, dtype=td.float32, device="cpu")
reverse[1024](out)
print(set(out.tolist()))
"""
    assert output_of(script, ["sh", "-c", 'ulimit -s 1024 && exec "$@"', "sh"]) == "{2999.0}"


def test_a_wgpu_native_of_another_version_is_passed_over(tmp_path):
    resources = tmp_path / "wgpu" / "resources"
    resources.mkdir(parents=True)
    build_library(resources / "libwgpu_native-release.so", "unsigned wgpuGetVersion(void) { return 27u << 24; }")
    (tmp_path / "wgpu" / "__init__.py").touch()
    script = "print(td.arange(4, device='webgpu').sum().item())"
    assert output_of(script, ["sh", "-c", f'PYTHONPATH="{tmp_path}:$PYTHONPATH" exec "$@"', "sh"]) == "6"


def test_listing_devices_prints_nothing_without_a_desktop_session():
    script = "td.devices()\nos.system('echo $NODEVICE_SELECT')"
    done = run_script(script, XDG_RUNTIME_DIR=None, NODEVICE_SELECT=None)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, "", "")


@pytest.mark.parametrize(("limit", "fits"), [("4G", True), ("9mib", True), ("7M", False), ("9000000", True)])
def test_the_memory_limit_takes_units(limit, fits):
    script = """
try:
    td.eval(td.arange(1 << 20, device="cpu"))
    print(True)
except MemoryError:
    print(False)
"""
    assert output_of(script, TREADLE_MEMORY_LIMIT=limit) == str(fits)
