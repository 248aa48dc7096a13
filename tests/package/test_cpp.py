import re
import shutil

import pytest
from commands import CHECKOUT, CMAKE_ARGS, WGPU, attempt, run

SQUARE = "[1 2; 3 4]", "dup", "matmul", "print"
AXPY = ["12", "24", "36", "48"]


@pytest.fixture(scope="module")
def delivered(repository, tmp_path_factory):
    """A folder with an installed copy that has been moved, and CPack's files. Their sources and build are gone."""
    folder = tmp_path_factory.mktemp("delivered")
    sources = folder / "sources"
    run("git", "clone", repository, sources)
    run("cmake", "--preset", "package", f"-DWgpuNative_ROOT={WGPU}", *CMAKE_ARGS, cwd=sources)
    run("cmake", "--build", "--preset", "package", "--target", "package", cwd=sources)
    run("cmake", "--install", "build-package", "--prefix", folder / "installed", cwd=sources)
    for package in *sources.glob("build-package/*.tar.gz"), *sources.glob("build-package/*.deb"):
        shutil.move(package, folder)
    (folder / "installed").rename(folder / "moved here")
    shutil.rmtree(sources)
    return folder


@pytest.fixture(scope="module")
def prefix(delivered):
    return delivered / "moved here"


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    options = f"-DCMAKE_PREFIX_PATH={prefix}", f"-DWgpuNative_ROOT={WGPU}"
    run("cmake", "-GNinja", "-S", prefix / "share/doc/treadle/examples", "-B", folder, *options)
    run("cmake", "--build", folder)
    return folder


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


def check_command(prefix):
    listed = run(prefix / "bin/treadle", "devices")
    assert "cpu:0" in listed and "webgpu:0" in listed


def test_the_command_runs_after_a_move_and_no_file_names_the_old_place(delivered, prefix):
    check_command(prefix)
    for path in *prefix.rglob("*.cmake"), *prefix.rglob("*.pc"):
        assert str(delivered) not in path.read_text(), path
    assert (prefix / "share/treadle/treadle.js").read_text() == (CHECKOUT / "web/treadle.js").read_text()
    assert "Apache License" in (prefix / "share/doc/treadle/LICENSE.wgpu-native").read_text()


def test_the_archive_and_the_deb_hold_the_same_working_files(delivered, prefix, tmp_path):
    (archive,), (deb,) = delivered.glob("*.tar.gz"), delivered.glob("*.deb")
    run("tar", "xf", archive, cwd=tmp_path)
    run("dpkg-deb", "--extract", deb, tmp_path / "deb")
    for unpacked in tmp_path / archive.name.removesuffix(".tar.gz"), tmp_path / "deb/usr":
        assert files_under(unpacked) == files_under(prefix)
        check_command(unpacked)
    assert "libstdc++6" in run("dpkg-deb", "--field", deb, "Depends")


def test_the_library_is_versioned_and_needs_no_gpu_library_to_load(prefix):
    dynamic = run("readelf", "--dynamic", prefix / "lib/libtreadle.so")
    assert re.search(r"SONAME.*\[libtreadle\.so\.\d+\.\d+\]", dynamic)
    assert not re.search("NEEDED.*(cuda|nvrtc|wgpu|vulkan|hip|blas)", dynamic)


def symbols_of(binary, *flags):
    return {line.split()[-1] for line in run("nm", *flags, binary).splitlines()}


def test_the_library_exports_only_names_that_are_in_the_headers(prefix):
    library, headers = prefix / "lib/libtreadle.so", prefix / "include"
    includes = [f"-include{header}" for header in headers.rglob("*.h*")]
    text = run("c++", "-std=c++20", "-E", "-P", f"-I{headers}", f"-I{WGPU}/resources", *includes, "-xc++", "/dev/null")
    exported = run("c++filt", "--no-params", *symbols_of(library, "--dynamic", "--defined-only")).splitlines()
    exported = {re.sub(r"^(typeinfo( name)?|vtable) for |\[abi:\w+\]", "", name) for name in exported}
    assert [name for name in exported if not name.startswith("treadle")] == []
    assert set(re.findall(r"\w+", " ".join(exported))) - set(re.findall(r"\w+", text)) == set()

    c_functions = set(re.findall(r" (treadle_\w+)\(", (headers / "treadle/treadle.h").read_text()))
    assert {name for name in exported if "::" not in name} == c_functions
    assert {"treadle::cumsum", "treadle::Array::shape", "treadle::lang::sin_of"} <= exported
    inside = run("nm", "--demangle", library)
    for private in "treadle::system::", "treadle::cuda::", "treadle::lazy::Node::", "treadle::hexadecimal":
        assert private in inside and not any(name.startswith(private) for name in exported)


def test_the_examples_build_alone_and_run(examples):
    for device in "cpu", "webgpu":
        assert run(examples / "example_stack", *SQUARE, TREADLE_DEVICE=device) == "7 10\n15 22\n"
    assert run(examples / "example_axpy").split() == AXPY
    assert run(examples / "example_engine")
    assert {"index.html", "treadle.js"} < {path.name for path in (examples / "browser").iterdir()}


def test_the_c_example_calls_operations_and_reports_errors(examples):
    stack = examples / "example_stack"
    assert run(stack, "[1 2 3; 4 5 6]", "0", "false", "sum", "print") == "5 7 9\n"
    assert run(stack, "[1 2; 3 4]", "0", "9.5", "setitem", "print") == "9.5 9.5\n3 4\n"
    assert run(stack, "[0 2; 1 0]", "linalg.slogdet", "exp", "print", "print") == "2\n-1\n"
    assert "\nlinalg.qr(x: array, mode: text) -> q, r\n" in run(stack, "help")
    failed = attempt(stack, "[1 2]", "[1 2]", "matmul")
    assert failed.returncode == 1 and "(1, 2)" in failed.stderr


def test_pkg_config_serves_a_c99_program(prefix, tmp_path):
    script = 'eval cc -std=c99 -pedantic-errors -Wall -Wextra -Werror \'"$1"\' "$(pkg-config --cflags --libs treadle)"'
    source = prefix / "share/doc/treadle/examples/c/stack.c"
    run("sh", "-c", script, "sh", source, cwd=tmp_path, PKG_CONFIG_PATH=prefix / "lib/pkgconfig")
    assert run(tmp_path / "a.out", *SQUARE, LD_LIBRARY_PATH=prefix / "lib") == "7 10\n15 22\n"


def test_fetch_content_builds_it_from_a_git_url_without_the_headers_of_webgpu(repository, tmp_path):
    project = shutil.copytree(CHECKOUT / "tests/package/fetching", tmp_path / "project")
    options = f"-DURL={repository.as_uri()}", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_DISABLE_FIND_PACKAGE_WgpuNative=ON"
    run("cmake", "-GNinja", "-S", project, "-B", tmp_path / "out", *options, *CMAKE_ARGS)
    run("cmake", "--build", tmp_path / "out")
    assert run(tmp_path / "out/axpy").split() == AXPY
    assert "built without" in attempt(tmp_path / "out/axpy", TREADLE_DEVICE="webgpu").stderr
