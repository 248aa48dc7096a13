"""Runs a trial in Treadle, in NumPy, and in NumPy with more precision."""

import functools
import importlib
import warnings

import numpy as np
import scipy

import treadle as td

for _module in "fft", "integrate", "linalg", "ndimage", "signal", "sparse.linalg", "special":
    importlib.import_module(f"scipy.{_module}")


def ours(case, trial, device):
    """Like the others here, gives the result as a flat list of NumPy's arrays, or the exception."""

    def uploaded(name, items):
        return items.copy() if name in case.arrays and case.arrays[name].host else td.asarray(items, device=device)

    return _outcome(case.expression, _converted(trial, uploaded) | {"xp": td, "sp": td, "device": device})


def theirs(case, trial):
    return _outcome(case.theirs, _converted(trial, lambda _, items: items.copy()))


def widened(expression, trial, integers):
    """The expression on long doubles, or else on doubles. With `integers`, integers become floats too if they can."""
    attempts = [(kinds, real) for kinds in (["biuf", "f"] if integers else ["f"]) for real in (np.longdouble, float)]
    for kinds, real in attempts:
        widen = functools.partial(_wider, kinds=kinds, real=real)
        names = _converted(trial, lambda _, items, widen=widen: items.astype(widen(items.dtype)))
        outcome = _outcome(expression, names | {"dtype": widen(names["dtype"])})
        if not isinstance(outcome, Exception):
            break
    return outcome


def _wider(dtype, kinds, real):
    return np.result_type(dtype, real) if dtype.kind in kinds + "c" else dtype


def _converted(trial, convert):
    return {name: convert(name, x) if isinstance(x, np.ndarray) else x for name, x in trial.names.items()}


@functools.cache
def _compiled(source):
    *statements, expression = (part.strip() for part in source.split(";"))
    return compile("\n".join(statements), source, "exec"), compile(expression, source, "eval")


def _outcome(source, names):
    statements, expression = _compiled(source)
    names = {"xp": np, "sp": scipy, "np": np, "scipy": scipy, "device": "cpu"} | names
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            exec(statements, names)  # noqa: S102
            return _flattened(eval(expression, names))
    except NameError:
        raise
    except Exception as error:  # noqa: BLE001
        return error


def _flattened(result):
    if isinstance(result, tuple | list):
        return [array for part in result for array in _flattened(part)]
    return [np.asarray(str(result) if isinstance(result, np.dtype) else result)]
