import io
import resource
import signal

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as td

DTYPES = [*td.__array_namespace_info__().dtypes(device="auto"), "float16"]


def npy_bytes(items, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, items, version)
    return file.getvalue()


def with_header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text


@pytest.fixture
def path(tmp_path):
    return tmp_path / "größe.npy"


@pytest.mark.parametrize("dtype", DTYPES)
def test_numpys_files_load_in_every_version_and_order(path, dtype):
    items = (np.arange(24) * (1 + 2j if "complex" in dtype else 1)).astype(dtype).reshape(2, 3, 4)
    for version in (1, 0), (2, 0), (3, 0):
        for saved in items, np.asfortranarray(items), items.astype(items.dtype.newbyteorder(">")):
            path.write_bytes(npy_bytes(saved, version))
            assert_array_equal(np.asarray(td.load(path)), items, strict=True)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (7,), (2, 3, 4), (1,) * 32])
def test_numpy_loads_what_is_saved(device, path, shape):
    items = np.random.default_rng(2).random(shape, np.float32)
    td.save(path.with_suffix(""), td.asarray(items, device=device))
    assert_array_equal(np.load(path), items, strict=True)
    again = td.load(path, device=device)
    assert again.device == device
    assert_array_equal(np.asarray(again), items, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_is_saved(path, dtype):
    td.save(path, np.arange(5).astype(dtype))
    assert_array_equal(np.load(path), np.arange(5).astype(dtype), strict=True)


def test_other_writers_headers_are_read(path):
    path.write_bytes(with_header(b'{"shape":(2L,1L),"fortran_order":False,"descr":"u1"}\n') + b"\1\2")
    assert td.load(path).tolist() == [[1], [2]]


def test_every_spelling_of_a_dtype_loads_as_in_numpy(path):
    names = [name for name, kind in np.sctypeDict.items() if np.dtype(kind).name in DTYPES]
    letters = [order + letter for letter in "?bBhHiIlLqQnNpPefdFD" for order in ["", *"<>=|"]]
    for descr in *map(repr, names + letters), "u'<f4'":
        header = f"{{u'descr': {descr}, 'fortran_order': False, 'shape': (2,)}}\n"
        path.write_bytes(with_header(header.encode()) + b"\0\1" * 16)
        theirs = np.load(path)
        assert_array_equal(np.asarray(td.load(path)), theirs.astype(theirs.dtype.name), descr, strict=True)


GOOD = npy_bytes(np.arange(4))


@pytest.mark.parametrize("rest", [b"\n", bytes(512 - len(GOOD)), b"a note", GOOD], ids=len)
def test_what_follows_the_items_is_ignored(path, rest):
    path.write_bytes(GOOD + rest)
    assert td.load(path).tolist() == np.load(path).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "empty"),
        (b"1,2,3\n4,5,6\n", "not an .npy"),
        (b"PK\3\4 and so on", "npz"),
        (GOOD[:-1], "31 of the 32 bytes of its items"),
        (GOOD.replace(b"\n", b"\r\n"), "text mode"),
        (GOOD.replace(b"NUMPY\1", b"NUMPY\4"), "format is 4.0"),
        (GOOD.replace(b"(4,)", b"(-4)"), "length of an axis"),
        (GOOD.replace(b"shape", b"sh\xffpe"), "unknown key"),
        (with_header(b"{'descr': '<f4', 'shape': ()}"), "lacks 'fortran_order'"),
        (with_header(b"{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999,)}"), "cut short"),
        (with_header(b"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}"), "more than 2"),
        (GOOD.replace(b"'<i8'", b"''   "), "no dtype"),
        (GOOD.replace(b"'<i8'", b"'<g' "), "'<g' is not"),
        (npy_bytes(np.array([{}])), "Python objects"),
        (npy_bytes(np.zeros(2, "i4,f4")), "structured"),
        (npy_bytes(np.array(["text"])), "'<U4'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_loaded_says_why(path, contents, cause):
    path.write_bytes(contents)
    with pytest.raises(ValueError, match=f"größe.npy: .*{cause}"):
        td.load(path)


def test_a_file_cut_anywhere_says_so(path):
    for size in range(1, len(GOOD)):
        path.write_bytes(GOOD[:size])
        with pytest.raises(ValueError, match="cut short"):
            td.load(path)


def test_the_systems_errors_keep_their_types(path):
    with pytest.raises(FileNotFoundError, match="größe"):
        td.load(path)
    with pytest.raises(IsADirectoryError):
        td.load(path.parent)
    with pytest.raises(FileNotFoundError, match="größe"):
        td.save(path / "x.npy", [1])


def test_a_failed_save_leaves_the_older_file_and_nothing_else(path):
    td.save(path, [1, 2])
    large = td.asarray(np.zeros(10_000))
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            td.save(path, large)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert np.load(path).tolist() == [1, 2]
    assert list(path.parent.iterdir()) == [path]


def test_a_save_follows_a_link_and_keeps_the_permissions(path):
    td.save(path, [1])
    path.chmod(0o640)
    link = path.with_name("link.npy")
    link.symlink_to(path)
    td.save(link, [2])
    assert (np.load(path).tolist(), path.stat().st_mode & 0o777, link.is_symlink()) == ([2], 0o640, True)
