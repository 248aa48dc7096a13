"""Runs one text both as a kernel and, thread by thread, in CPython."""

import itertools
import linecache

import numpy as np

import treadle as td
from treadle import lang

_cells = itertools.count()


def defined(text, **names):
    """Runs the text as IPython runs a cell, whose source is only in linecache. Returns its globals."""
    file = f"<cell-{next(_cells)}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    module = {"__name__": "__main__", "lang": lang, "td": td, **names}
    exec(compile(text, file, "exec"), module)  # noqa: S102
    return module


def assert_as_in_python(function, device, items=range(-3, 13), dtype=np.int64):
    """`function` takes one number and returns one."""

    @td.kernel(workgroup=32)
    def each(out, x):
        i = lang.global_index()
        if i < x.size:
            out[i] = function(x[i])

    x = np.array(items, dtype)
    out = td.zeros(x.size, dtype, device=device)
    each[x.size](out, td.asarray(x, device=device))
    np.testing.assert_allclose(out, [function(item) for item in x.tolist()], rtol=1e-5 if x.dtype.kind == "f" else 0)
