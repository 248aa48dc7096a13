"""Chooses the trials of a case, and makes their operands."""

import itertools
import zlib
from dataclasses import dataclass

import numpy as np

from sweep.case import VALUES
from sweep.values import draw

# In the quick sweep, a device that compiles kernels takes one case in this many.
SAMPLED = 10


@dataclass
class Trial:
    dtype: str
    variation: str
    names: dict  # The value of each name in the expression, with arrays as NumPy's.


def _generator(case, seed, *more):
    described = " ".join([case.expression, *case.dtypes, *(operand.shape for operand in case.arrays.values()), *more])
    return np.random.default_rng([seed, zlib.crc32(described.encode())])


def is_sampled(case, device, seed):
    """Whether the quick sweep runs the case on the device."""
    return device in ("interpreter", "auto") or _generator(case, seed, device).integers(SAMPLED) == 0


def trials(case, device, seed, long):
    rng = _generator(case, seed)
    variations = [variation for variation in case.variations if _applies(case, variation)]
    # Most hard values are floats.
    inexact = [dtype for dtype in case.dtypes if np.dtype(dtype).kind in "fc"] or case.dtypes
    alternatives = max(map(len, case.alternatives.values()), default=1)
    if long:
        plan = itertools.product(case.dtypes, variations, range(max(alternatives, 2)))
    elif device == "interpreter":
        pairs = [(dtype, rng.choice(variations)) for dtype in case.dtypes]
        pairs += [(rng.choice(inexact), variation) for variation in variations]
        plan = [(*pairs[k % len(pairs)], k) for k in range(max(len(pairs), alternatives))]
    else:
        # New values need no new kernel.
        dtype, alternative = rng.choice(inexact * 3 + case.dtypes), rng.integers(alternatives)
        plan = [(dtype, variation, alternative) for variation in variations if variation in VALUES]
    lengths = _lengths(case, rng)
    for dtype, variation, alternative in plan:
        if long or device == "interpreter":
            lengths = _lengths(case, rng)
        may_flush = device.startswith(("vulkan", "webgpu"))
        names = _names(case, rng, str(dtype), variation, dict(lengths), subnormals=not may_flush)
        names |= {name: options[alternative % len(options)] for name, options in case.alternatives.items()}
        yield Trial(str(dtype), str(variation), names)


def _length_names(case):
    sides = {side for operand in case.arrays.values() for side in operand.shape.split() if not side.isdigit()}
    return sorted(sides | case.lengths.keys())


def _lengths(case, rng):
    return {name: int(rng.choice(case.lengths.get(name, range(2, 10)))) for name in _length_names(case)}


def _reshapable(case):
    return [name for name, operand in case.arrays.items() if not operand.fixed]


def _applies(case, variation):
    if variation == "empty":
        return bool(_length_names(case))
    if variation in ("0-d", "scalar"):
        return bool(_reshapable(case))
    if variation == "mixed":
        return sum(operand.dtypes is None for operand in case.arrays.values()) > 1
    return variation == "ordinary" or any(operand.values is None for operand in case.arrays.values())


def _names(case, rng, dtype, variation, lengths, subnormals):
    if variation == "empty":
        lengths[rng.choice(list(lengths))] = 0
    reshaped = rng.choice(_reshapable(case)) if variation in ("0-d", "scalar") else None
    values = variation if variation in VALUES else "ordinary"
    if variation in ("scalar", "mixed"):
        # Conversions go wrong at the ends of a dtype.
        values = rng.choice([name for name in ("ordinary", "limits") if name in case.variations] or ["ordinary"])
    names = {"dtype": np.dtype(dtype), **lengths, **case.constants}
    for position, (name, operand) in enumerate(case.arrays.items()):
        own = dtype
        if operand.dtypes:
            own = rng.choice(operand.dtypes.split())
        elif (variation == "mixed" and position > 0) or (variation == "scalar" and name == reshaped):
            own = rng.choice([other for other in case.dtypes if other not in case.refuses] or [dtype])
        shape = tuple(int(lengths.get(side, side)) for side in operand.shape.split())
        items = draw(rng, shape, own, operand.values or values, subnormals)
        if operand.then:
            with np.errstate(all="ignore"):
                items = np.asarray(operand.then(items))
        if name == reshaped:
            # NumPy takes a Python integer beyond int64 only beside uint64.
            items = np.array(items.flat[0] // 2 if own == "uint64" != dtype else items.flat[0])
        names[name] = items.item() if name == reshaped and variation == "scalar" else items
    return names
