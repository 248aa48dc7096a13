import numpy as np
import pytest
from against_numpy import DTYPES, assert_same, compare, sample

import treadle as td

CREATIONS = """zeros((2, 0)); ones(3, 'complex64'); full((2, 3), 7); full((2, 3), [1.5, 2, 3], 'float16'); full((), True)
eye(3); eye(3, 5, 1, 'int8'); eye(4, 2, k=-9); identity(2, 'bool'); tri(3, 4, -1); arange(5); arange(9, -4, -3)
arange(5, 1); arange(0, 1, 0.1); arange(0.5, 9, 1.5, 'int32'); arange(200, 3, -7, 'uint8'); arange(1, 2, 0.01, 'float32')
arange(2**62, 2**62 + 3); linspace(0, 1, 7); linspace(-1, 1j, 4, False); linspace(2, 3, 1); linspace(2, 3, 0)
linspace(-9, 9, 6, dtype='int16'); linspace([0, 1], [[2], [5]], 3); meshgrid([1, 2], [3.0, 4, 5], [6])
meshgrid([1, 2], [3, 4, 5], indexing='ij', sparse=True); zeros_like([[1, 2]]); full_like([1, 2], 2.5, shape=(3,))"""

MANIPULATIONS = """reshape(x, (4, -1)); ravel(x.T); permute_dims(x, (1, -1, 0)); matrix_transpose(x); swapaxes(x, 0, 2)
moveaxis(x, (0, 1), (2, 0)); squeeze(x[:1, :, :1]); squeeze(x[:1, :, :1], -1); expand_dims(x, (0, -1)); flip(x)
flip(x, (0, 2)); broadcast_to(x[:, :1], (2, 2, 5, 4)); broadcast_arrays(x[:, :1], x[0]); diagonal(x, 1, 2, 1)
diagonal(x, -1); diagonal(x, 9); unstack(x, axis=1); split(x, 2, 2); split(x, [1, 9], 1); concat([x, x[:, :1] > 0], axis=1)
concat([x, x[0]], axis=None); concat([x[:0], x[:0]]); concat([x[:, k:] for k in (0, 1, 2, 3, 1, 0)], axis=1)
stack([x, x * x], axis=-1); stack(x); hstack([x, x]); hstack([x[0, 0, 0], x[0, 0]]); vstack([x[0, 0], x[1]]); roll(x, 5)
roll(x, (1, -6), (1, 2)); roll(x, 1, (0, 2, 2)); roll(x[:0], 1); tile(x, 2); tile(x[0], (2, 0, 3)); tile(x[0], (2, 1, 3))
repeat(x, 2); repeat(x, [2], 1); repeat(x, [2, 0, 3], 1); repeat(x, [0, 0], 0); pad(x, 1); pad(x[:0], 1)
pad(x[0], ((1, 2), (0, 3)), constant_values=((1, 2), (3, 4))); pad(x, (2, 1), 'edge'); pad(x[0, :1], (7, 9), 'reflect')
pad(x[0], (7, 9), 'symmetric'); pad(x[0], (7, 9), 'wrap'); diag(x[0], 1); diag(x[0, 0], -2); diag(x[0, 0], 1); tril(x, 1)
triu(x, -1); triu(x[0, 0]); kron(x[0], x); take(x, [[1, -1], [0, 2]], 1); take(x, [30, -40], mode='wrap')
take(x, [30, -40], mode='clip'); take(x, [], 0); take_along_axis(x, np.array([[[2], [0]]]), 1); nonzero(x); flatnonzero(x)
take_along_axis(x, np.array([5, -1]), None); argwhere(x); argwhere(x[0, 0, 0]); ones_like(x[x != 0])"""

MASK = np.array([[True, False, True], [False, False, True]])
KEYS = [
    *(np.s_[1], np.s_[-1, 2, 3], np.s_[()], np.s_[...], np.s_[:, 1:], np.s_[::-1, 5:0:-2, -9:9:3], np.s_[:, 2:1]),
    *(np.s_[None, ..., 1, None], np.s_[[1, 0, 1]], np.s_[:, [2, -1, 2]], np.s_[[0, 1], :, [[3], [1]]], np.s_[[]]),
    *(
        np.s_[0, :, [1, 2]],
        np.s_[:, 1, [1, 1]],
        np.s_[:, [0, 1], None, [1, 2]],
        np.s_[:, [0], ..., [1]],
        np.s_[1, 2, [3]],
    ),
    *(np.s_[MASK], np.s_[MASK, 1:3], np.s_[MASK, [0, 1, 2]], np.s_[:, MASK[0]], np.s_[True], np.s_[0, False]),
    *(sample((2, 3, 4), "bool"), np.s_[..., np.uint8([3, 0])]),
]


def calls(text):
    return [call.strip() for line in text.splitlines() for call in line.split(";")]


@pytest.mark.parametrize("call", calls(CREATIONS))
def test_creation_agrees(call):
    compare(f"xp.{call}")


@pytest.mark.parametrize("call", calls(MANIPULATIONS))
def test_manipulation_agrees(call):
    for dtype in "int8", "complex64":
        compare(f"xp.{call}", sample((2, 3, 4), dtype))


def test_windows_shapes_and_coordinates_agree():
    x = sample((4, 5))
    for window, axes in ((2, 3), None), (2, -1), ((2, 2), (0, 0)):
        assert_same(td.sliding_window_view(x, window, axes), np.lib.stride_tricks.sliding_window_view(x, window, axes))
    assert td.broadcast_shapes((2, 1), 3, ()) == (2, 3)
    compare("xp.unravel_index(x, (2, 3, 4))", np.arange(24))
    compare("xp.ravel_multi_index((x % 3, x % 4), (3, 4)), xp.ravel_multi_index((x, -x), (3, 4), 'wrap')", np.arange(9))


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
@pytest.mark.parametrize("dtype", ["int16", "complex64"])
def test_reading_and_assignment_agree(key, dtype):
    theirs = sample((2, 3, 4), dtype)
    ours = td.asarray(theirs, device="interpreter")
    assert_same(ours[key], theirs[key])
    for values in 7, sample(theirs[key].shape, dtype, seed=1), sample(theirs[key].shape[-1:], "int8", seed=2):
        if theirs[key].ndim or np.ndim(values) == 0:
            ours[key] = theirs[key] = values
            assert_same(ours, theirs)


def test_put_agrees():
    for dtype in DTYPES:
        theirs = sample((3, 4), dtype)
        ours = td.asarray(theirs, device="interpreter")
        for xp, x in (np, theirs), (td, ours):
            xp.put(x, [1, -1, 1, 5, 6], [0, 1])
            xp.put(x, [14], 1, mode="wrap")
            xp.put_along_axis(x, np.array([[0], [3], [2]]), np.array([[1], [0], [1]]), 1)
        assert_same(ours, theirs)


def test_gathers_and_joins_agree_on_every_device(device):
    x = sample((30, 7), "int8")
    compare(
        "xp.concat([xp.roll(x, 3, 0), x[::-1, [1, -1]], xp.pad(x, ((0, 0), (2, 1)), 'reflect')], axis=1)",
        x,
        device=device,
    )
    compare("xp.stack([x[k] for k in range(12)], axis=1)", x, device=device)
    compare("x[x[:, 0] > 0]", x, device=device)


def test_the_last_of_many_writes_wins(device):
    theirs, indices, values = np.zeros(50, "int8"), sample(20_000, "int32"), sample(20_000, "int8", seed=1)
    ours = td.asarray(theirs, device=device)
    ours[indices] = theirs[indices] = values
    ours[1:] = ours[:-1]
    theirs[1:] = theirs[:-1]
    assert_same(ours, theirs)


def test_a_masked_update_reads_nothing_back(device):
    x = td.asarray([1, -2, 3, -4], "int32", device=device)
    before = td.counters()["readbacks"]
    x[x < 0] = x[x < 0].sum()
    mask = x > 0
    x[mask] *= 10
    assert td.counters()["readbacks"] == before
    assert x.tolist() == [10, -6, 30, -6]


def test_a_bad_index_is_an_index_error_and_loses_nothing(device):
    x = td.asarray([1, 2, 3], "int32", device=device)
    with pytest.raises(IndexError, match="index "):
        x[[0, 3]].tolist()
    with pytest.raises(IndexError, match="index -4 is out of bounds"):
        x[[0, -4]] = 9
    assert x.tolist() == [1, 2, 3]


def test_an_index_that_a_mask_dropped_is_not_checked(device):
    x, indices = td.asarray([1, 2, 3], "int32", device=device), td.asarray([2, 7, 0], "int32", device=device)
    assert x[indices[indices < 3]].tolist() == [3, 1]
    assert x[indices[indices < 3]].sum().item() == 4


def test_nothing_selected_is_an_ordinary_empty_array(device):
    (found,) = td.nonzero(td.asarray([False] * 3, device=device))
    assert td.cumsum(found + 1).tolist() == td.concat([found, found]).tolist() == []


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (IndexError, "index 2 is out of bounds for axis 0 with size 2", lambda x: x[2]),
        (IndexError, "too many indices", lambda x: x[0, 0, 0]),
        (IndexError, "boolean index did not match", lambda x: x[[True]]),
        (IndexError, "cannot be broadcast", lambda x: x[[0, 1], [0, 1, 2]]),
        (IndexError, "integers or bools", lambda x: x[x]),
        (ValueError, "step cannot be zero", lambda x: x[::0]),
        (ValueError, "could not broadcast", lambda x: td.put_along_axis(x, [[0], [1]], [1, 2, 3], 1)),
        (ValueError, r"reshape: .* size 6 into shape \(4, -1\)", lambda x: x.reshape(4, -1)),
        (ValueError, r"concatenate: shapes \(2, 3\) and \(3, 2\)", lambda x: td.concat([x, x.T])),
        (ValueError, "pad: the mode 'mirror'", lambda x: td.pad(x, 1, "mirror")),
        (ValueError, "repeat: the count -1", lambda x: td.repeat(x, [1, -1], 0)),
        (ValueError, "zeros: .* negative", lambda x: td.zeros(-1)),
        (ValueError, "arange: the step", lambda x: td.arange(0, 1, 0)),
        (np.exceptions.AxisError, "flip: axis 2", lambda x: td.flip(x, 2)),
        (ValueError, "order", lambda x: td.ravel(x, order="Z")),
    ],
)
def test_a_mistake_is_named(error, message, call):
    with pytest.raises(error, match=message):
        call(td.ones((2, 3)))


def test_large_transposes_and_scans_down_columns_on_the_cpu():
    a = np.random.default_rng(0).integers(-99, 99, (2, 300, 1100), np.int32)
    x = td.asarray(a, device="cpu")
    for work in [lambda m: m.mT + 1, lambda m: m[0, :, :300] - m[1, ::-1, 7:307].T, lambda m: m.cumsum(1)]:
        np.testing.assert_array_equal(np.asarray(work(x)), work(a))


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_a_large_image_is_padded_around_its_channels(mode):
    image = np.random.default_rng(0).integers(0, 256, (150, 151, 3), np.uint8)
    widths = ((2, 200), (0, 5), (0, 0))
    options = {"constant_values": ((1, 2), (3, 4), (5, 6))} if mode == "constant" else {}
    padded = td.pad(td.asarray(image, device="cpu"), widths, mode, **options)
    np.testing.assert_array_equal(np.asarray(padded), np.pad(image, widths, mode, **options))


@pytest.mark.parametrize(("axis", "order"), [(0, "little"), (None, "big")])
def test_a_long_line_of_flags_is_packed_up_to_its_last_part_of_a_byte(axis, order):
    flags = np.random.default_rng(0).random((70_003, 2)) < 0.5
    packed = td.packbits(td.asarray(flags, device="cpu"), axis, order)
    np.testing.assert_array_equal(np.asarray(packed), np.packbits(flags, axis, order))
