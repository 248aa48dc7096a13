"""Judges a trial. The package's docstring has the rules."""

import numpy as np

import treadle as td
from sweep import evaluation

# Subclasses come first.
ERRORS = (np.linalg.LinAlgError, np.exceptions.AxisError, OverflowError, IndexError, TypeError, ValueError)


def fault(case, trial, device):
    """What is wrong with Treadle's result, or None."""
    ours, theirs = evaluation.ours(case, trial, device), evaluation.theirs(case, trial)
    if trial.dtype in case.refuses and trial.variation not in ("scalar", "mixed"):
        refused = isinstance(ours, TypeError) or (isinstance(ours, Exception) and isinstance(theirs, Exception))
        return None if refused else f"gives {ours!r}, and should raise TypeError"
    if isinstance(ours, Exception):
        is_expected = (trial.dtype in case.refuses and isinstance(ours, TypeError)) or _is_like(ours, theirs, trial)
        return None if is_expected else f"raises {ours!r}, and NumPy gives {theirs!r}"
    if isinstance(theirs, Exception):
        exact = evaluation.widened(case.exact, trial, integers=False)
        if isinstance(exact, Exception):
            return f"gives {ours!r}, and NumPy raises {theirs!r}"
        with np.errstate(all="ignore"):
            theirs = [b.astype(a.dtype) if b.dtype.kind in "fc" else b for a, b in zip(ours, exact, strict=True)]
    described = [[f"{array.dtype}{list(array.shape)}" for array in result] for result in (ours, theirs)]
    if described[0] != described[1]:
        return f"gives {described[0]}, and NumPy {described[1]}"
    with np.errstate(all="ignore"):
        faults = (_fault_in_items(case, trial, device, k, *pair) for k, pair in enumerate(zip(ours, theirs)))
        return next(filter(None, faults), None)


def _is_like(ours, theirs, trial):
    """Whether both are errors of one class."""
    if not isinstance(theirs, Exception):
        return False
    # A kernel finds some bad arguments only when it runs.
    if isinstance(ours, td.ExecutionError):
        return isinstance(theirs, ValueError | IndexError)
    expected = next((kind for kind in ERRORS if isinstance(theirs, kind)), None)
    # Given too few axes or items, NumPy raises whatever its code first runs into.
    if expected is None or trial.variation in ("empty", "0-d", "scalar"):
        return isinstance(ours, ERRORS)
    return isinstance(ours, expected)


def _fault_in_items(case, trial, device, position, ours, theirs):
    """Compares the array at that position in the result."""
    is_float = ours.dtype.kind in "fc"
    may_flush = device.startswith(("vulkan", "webgpu"))
    exact = None
    wrong = ~_same(ours, theirs)
    if may_flush and ours.dtype in (np.float32, np.complex64):
        wrong &= ~_same(ours, _flushed(theirs))
    if wrong.any() and ours.dtype.kind in "biufc":
        allowed = _allowed_error(case, trial, position, theirs, may_flush)
        wrong &= ~(_distance(ours, theirs, case.ulps) <= allowed)
    if wrong.any() and ours.dtype.kind in "biufc":
        outcome = evaluation.widened(case.exact, trial, integers=is_float)
        if not isinstance(outcome, Exception) and outcome[position].shape == ours.shape:
            exact = outcome[position]
            allowed = _allowed_error(case, trial, position, exact.astype(ours.dtype), may_flush)
            wrong &= ~_is_as_close(ours, theirs, exact, allowed, case.ulps)
    if is_float and case.signed_zeros and not may_flush:
        for part in np.real, np.imag:
            wrong |= (part(ours) == 0) & (part(theirs) == 0) & (np.signbit(part(ours)) != np.signbit(part(theirs)))
    if not wrong.any():
        return None
    at = tuple(map(int, np.argwhere(wrong)[0]))
    reference = "" if exact is None else f" and the reference {exact[at]!s}"
    where = f"{wrong.sum()} of {wrong.size} items of result {position} differ"
    return f"{where}; at {at} it has {ours[at]!s}, NumPy {theirs[at]!s}{reference}"


def _same(a, b):
    if a.dtype.kind not in "fc":
        return np.asarray(a == b)
    return np.asarray((a == b) | (np.isnan(a) & np.isnan(b)))


def _flushed(items):
    """With 0 for each subnormal part."""
    parts = np.array(items, order="C", ndmin=1).view(np.float32)
    parts[abs(parts) < np.finfo(np.float32).smallest_normal] = 0
    return parts.view(items.dtype).reshape(items.shape)


def _distance(a, b, ulps):
    """Infinite if they differ and either is not finite."""
    wide = np.result_type(a, b, np.longdouble)
    a, b = a.astype(wide), b.astype(wide)
    same = _same(a, b)
    # Computed complex numbers have one infinity: which of its parts are NaN depends on the formula.
    if wide.kind == "c" and ulps > 0:
        same |= ~np.isfinite(a) & ~np.isfinite(b)
    return np.where(same, 0, np.where(np.isfinite(a) & np.isfinite(b), abs(a - b), np.inf))


def _is_as_close(ours, theirs, exact, allowed, ulps):
    if ours.dtype.kind not in "fc":
        return ours == exact
    rounded = exact.astype(ours.dtype)
    our_error = np.minimum(_distance(ours, exact, ulps), _distance(ours, rounded, ulps))
    their_error = np.minimum(_distance(theirs, exact, ulps), _distance(theirs, rounded, ulps))
    # That NumPy overflowed on the way excuses another overflow, but not a finite wrong answer.
    both_overflow = np.isfinite(exact) & ~np.isfinite(theirs) & ~np.isfinite(ours)
    return (our_error <= np.maximum(allowed, np.where(np.isfinite(their_error), their_error, 0))) | both_overflow


def _allowed_error(case, trial, position, expected, may_flush):
    if expected.dtype.kind not in "fc" or case.ulps == 0:
        return 0
    info = np.finfo(expected.dtype)
    sizes = _finite_sizes(expected)
    if case.scale == "largest":
        sizes = sizes.max(initial=0)
    elif case.scale:
        scales = evaluation.widened(case.scale, trial, integers=True)
        if isinstance(scales, Exception):
            raise scales
        sizes = np.maximum(sizes, _finite_sizes(scales[position % len(scales)]))
    spacing = info.smallest_normal if may_flush and info.bits > 16 else info.smallest_subnormal
    return case.ulps * (np.longdouble(info.eps) * sizes + np.longdouble(spacing))


def _finite_sizes(items):
    sizes = abs(items.astype(np.result_type(items, np.longdouble)))
    return np.where(np.isfinite(sizes), sizes, 0)
