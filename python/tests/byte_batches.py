"""Lists of bytes as data and offsets, and back."""

import itertools

import numpy as np

import treadle as td


def batch(messages, device):
    """The data starts at an odd address."""
    data = td.asarray(b"?" + b"".join(messages), device=device)[1:]
    return data, np.cumsum([0, *map(len, messages)])


def as_bytes(array):
    return np.asarray(array).tobytes()


def messages_of(data, offsets):
    whole = as_bytes(data)
    return [whole[begin:end] for begin, end in itertools.pairwise(np.asarray(offsets))]


def random_messages(lengths):
    rng = np.random.default_rng(7)
    return [rng.bytes(length) for length in lengths]
