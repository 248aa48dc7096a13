"""Search and entropy a chunk at a time, in one process."""

import random

import dask
import dask.array as da
import numpy as np
import pytest
from search_oracles import by_find, by_hyperscan, listed, random_regex

import treadle as td
import treadle.dask

TEXT = b"begin " + b"ab" * 900 + b" word\n" + b"x" * 3000 + b" end\nkey=" + b"7" * 1500 + b"\nab end\n"
EDGE_PATTERNS = [rb"(?s)begin.*end", rb"^\w+ ", rb"\bx+\b", rb"(?m)^key=\d+$", rb"end$", rb"\Ax", rb"x{300} ", rb"ba"]


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("TREADLE_DEVICE", "interpreter")
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def file_of(tmp_path):
    def write(data):
        (tmp_path / "data").write_bytes(data)
        return tmp_path / "data"

    return write


def test_matches_may_be_longer_than_a_chunk(file_of):
    patterns = [pattern for pattern in EDGE_PATTERNS if b"{" not in pattern]
    hits = td.dask.search(file_of(TEXT), patterns, regex=True, chunk_bytes=1000).compute()
    assert listed(hits) == by_hyperscan(TEXT, patterns)
    assert int(hits.total) == len(hits.start)


def test_random_patterns_give_the_hits_of_one_call(file_of):
    rng = random.Random(8)
    for _ in range(4):
        text = b"".join(
            rng.choice([b"a", b"b", b"c", b"ab", b" ", b"\n"]) * rng.choice([1, 1, 2, 90]) for _ in range(90)
        )
        patterns = [b"(?:%s)[ab ]" % random_regex(rng) for _ in range(8)] + [rb"(?<=a)b+(?!b)", rb"^(a|b[^c]*b)*c"]
        hits = td.dask.search(file_of(text), patterns, regex=True, chunk_bytes=rng.randrange(200, 700)).compute()
        assert listed(hits) == listed(td.bytes.search(text, patterns, regex=True))


def test_an_arrays_chunks_may_be_uneven_or_empty():
    data = da.from_array(np.frombuffer(TEXT, np.uint8), ((1, 0, 2000, 30, 0, 1500, len(TEXT) - 3531),))
    hits = td.dask.search(td.dask.asarray(data), EDGE_PATTERNS, regex=True).compute()
    assert listed(hits) == listed(td.bytes.search(TEXT, EDGE_PATTERNS, regex=True))


def test_a_literal_may_be_longer_than_a_chunk(file_of):
    literals = [TEXT[1000:3500], b"end"]
    assert listed(td.dask.search(file_of(TEXT), literals, chunk_bytes=700).compute()) == by_find(TEXT, literals)


def test_a_chunk_is_read_again_only_under_a_long_match(file_of, monkeypatch):
    text = b"one two " * 600 + b"x" * 3000 + b" three" * 900
    reads = []
    read = td.dask._spans._read
    monkeypatch.setattr(td.dask._spans, "_read", lambda *where: reads.append(where[2]) or read(*where))
    hits = td.dask.search(file_of(text), rb"\b\w+\b", regex=True, chunk_bytes=1000).compute()
    assert listed(hits) == by_hyperscan(text, [rb"\b\w+\b"])
    # A second reading has no run-up.
    assert [begin for begin in reads if begin % 1000 == 0] == [0, 6000, 7000]


def test_hits_may_stay_in_their_chunks_or_be_cut(file_of):
    path, expected = file_of(TEXT), by_find(TEXT, [b"xx"])
    chunks = dask.compute(*td.dask.search_chunks(path, "XX", ignore_case=True, chunk_bytes=2000))
    assert len(chunks) == 3 and [hit for hits in chunks for hit in listed(hits)] == expected
    cut = td.dask.search(path, "xx", max_hits=10, chunk_bytes=2000).compute()
    assert (len(cut.start), int(cut.total), cut.is_cut) == (10, len(expected), True)
    assert set(listed(cut)) < set(expected)


@pytest.mark.parametrize(("window", "stride"), [(256, 1), (2500, 7), (10, 1300), (len(TEXT), 1), (len(TEXT) + 1, 1)])
def test_entropy_has_the_bits_of_one_call(window, stride, file_of):
    expected = np.asarray(td.bytes.sliding_entropy(TEXT, window, stride))
    path = file_of(TEXT)
    for data in path, td.dask.from_file(path, chunk_bytes=777):
        result = td.dask.sliding_entropy(data, window, stride, chunk_bytes=1000)
        assert result.shape == expected.shape
        np.testing.assert_array_equal(np.asarray(result.compute()), expected, strict=True)


@pytest.mark.parametrize("text", [b"", b"ab"])
def test_a_file_may_be_tiny(text, file_of):
    path = file_of(text)
    for data in path, td.dask.from_file(path):
        assert listed(td.dask.search(data, "^a+b$", regex=True).compute()) == by_hyperscan(text, [b"^a+b$"])
        assert td.dask.sliding_entropy(data, 2).compute().tolist() == [1.0] * (len(text) // 2)


def test_wrong_calls_are_refused_before_any_task_runs(file_of):
    path = file_of(TEXT)
    for error, words, call in [
        (ValueError, "pattern 0", lambda: td.dask.search(path, "(", regex=True)),
        (ValueError, "max_hits", lambda: td.dask.search(path, "a", max_hits=-1)),
        (ValueError, "chunk_bytes", lambda: td.dask.search(path, "a", chunk_bytes=0)),
        (ValueError, "stride", lambda: td.dask.sliding_entropy(path, 4, 0)),
        (ValueError, "not a file", lambda: td.dask.from_file(path.parent)),
        (FileNotFoundError, "missing", lambda: td.dask.search(path.parent / "missing", "a")),
        (TypeError, "path or a Dask array", lambda: td.dask.search(TEXT, "a")),
        (TypeError, "uint8", lambda: td.dask.sliding_entropy(da.ones(9), 4)),
        (ValueError, "one axis", lambda: td.dask.search(da.ones((2, 2), dtype="u1"), "a")),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_a_file_that_shrinks_is_an_error(file_of):
    hits = td.dask.search(file_of(TEXT), "a")
    file_of(TEXT[:100])
    with pytest.raises(OSError, match="has fewer on this worker"):
        hits.compute()
