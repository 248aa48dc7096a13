"""NumPy's names that the sweep cannot judge: those of files, text and types."""

import io
import pickle
import warnings

import numpy as np
import pytest

import treadle as td

ITEMS = np.arange(6.0).reshape(2, 3)


def test_nearly_all_of_numpys_functions_and_classes_are_there():
    assert sum(hasattr(td, name) for name in np.__all__ if callable(getattr(np, name))) >= 430


def test_an_array_has_all_of_numpys_members_but_those_that_give_host_addresses():
    assert {name for name in dir(np.ndarray) if name[0] != "_"} - set(dir(td.Array)) == {"ctypes", "data"}


def test_functions_of_text_and_types_take_our_arrays(device):
    x, text = td.asarray(ITEMS, device=device), io.StringIO()
    td.savetxt(text, x, "%d")
    assert text.getvalue() == "0 1 2\n3 4 5\n"
    assert td.array2string(x) == np.array2string(ITEMS) and td.array_repr(x) == repr(ITEMS)
    assert td.issubdtype(x.dtype, td.floating) and td.issubdtype(td.intc, td.signedinteger)
    assert td.common_type(x) is np.float64 and dict(td.ndenumerate(x))[1, 2] == 5
    assert td.lib.stride_tricks.sliding_window_view(x[0], 2).tolist() == [[0, 1], [1, 2]]


def test_readers_give_arrays_on_the_device(device, tmp_path):
    td.asarray(ITEMS, device=device).T.tofile(tmp_path / "raw")
    found = [
        td.fromfile(tmp_path / "raw", device=device),
        td.frombuffer(ITEMS.T.tobytes(), device=device),
        td.loadtxt(["0 3 1 4 2 5"], device=device),
        td.genfromtxt(["0,3,1,4,2,5"], delimiter=",", device=device),
        td.fromstring("0 3 1 4 2 5", sep=" ", device=device),
        td.fromiter(ITEMS.T.flat, float, device=device),
    ]
    assert all(x.device == device and x.tolist() == [0, 3, 1, 4, 2, 5] for x in found)


@pytest.mark.parametrize("write", [td.savez, td.savez_compressed, np.savez])
def test_an_npz_file_is_read_by_both_libraries(write, tmp_path):
    write(tmp_path / "both", td.asarray(ITEMS), flags=td.asarray([True]))
    with td.load(tmp_path / "both.npz", device="interpreter") as ours, np.load(tmp_path / "both.npz") as theirs:
        assert ours["flags"].device == "interpreter"
        for archive in ours, theirs:
            assert {name: x.tolist() for name, x in archive.items()} == {"arr_0": ITEMS.tolist(), "flags": [True]}


def test_a_failed_savez_leaves_the_older_file_and_no_other(tmp_path):
    td.savez(tmp_path / "a.npz", x=ITEMS)
    with pytest.raises(ValueError, match="inhomogeneous"):
        td.savez(tmp_path / "a.npz", x=[[1], [2, 3]])
    with td.load(tmp_path / "a.npz") as archive:
        assert [path.name for path in tmp_path.iterdir()] == ["a.npz"] and archive["x"].shape == (2, 3)


def test_dump_writes_a_pickle(tmp_path):
    td.asarray(ITEMS).dump(tmp_path / "x")
    assert pickle.loads((tmp_path / "x").read_bytes()).tolist() == ITEMS.tolist()


@pytest.mark.parametrize("shuffle", [np.random.shuffle, np.random.default_rng(0).shuffle])
def test_numpys_shuffle_raises_before_it_can_duplicate_a_row(shuffle):
    x = td.asarray(ITEMS)
    with warnings.catch_warnings(), pytest.raises(UserWarning, match="shuffling"):
        warnings.simplefilter("ignore")
        shuffle(x)
    assert x.tolist() == ITEMS.tolist()
