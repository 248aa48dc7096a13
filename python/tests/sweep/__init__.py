"""The differential sweep: each public array function against NumPy or SciPy, on hard inputs.

    pytest python/tests/sweep                       quick, as in CI
    pytest python/tests/sweep --sweep=wide          the same, but no device leaves out a case
    pytest python/tests/sweep --sweep=long          every dtype with every variation, on every device
    pytest python/tests/sweep -k ordering           one module of cases/
    pytest python/tests/sweep --sweep-seed=7        other inputs, and another sample

Cases
-----
Each module in cases/ has a list named CASES. A case is an expression and its operands:

    Case("xp.sort(x, axis=axis)", x="m n", axis=[0, -1, None], ulps=0)
    Case("xp.searchsorted(x, y)", x=Operand("n", then=np.sort), y="m")
    Case("sp.signal.lfilter(b, 1, x)", b=Operand("3", values="ordinary", host=True), x="n", scale="largest")
    Case("x[1:] = y; x", x="n", y="")
    *each("xp.{}(x)", "sin cos tan", x="n", signed_zeros=True)

The expression runs once with NumPy's arrays and once with Treadle's. `xp` is numpy or treadle, and `sp` is scipy or
treadle; `np` and `scipy` are always themselves. It may also use `dtype`, `device`, and the lengths that shapes name.
Statements may come before it, with semicolons. A keyword of Case that is not one of its options names an operand:

    a string        a random array of that shape, such as "m n 3", or "" for 0-d; a name has one length in all operands
    an Operand      the same with options: its own dtypes or values, or a function that prepares it
    a list          alternatives, each of which is tried; lists advance together, and are not multiplied out
    a NumPy array   a constant, which is uploaded
    anything else   itself

Trials
------
A trial takes one of the case's dtypes and one variation. These choose the values:

    ordinary        small numbers of both signs
    huge, tiny      floats whose squares overflow or underflow, but whose sums do not; integers whose products wrap
    limits          the ends of the dtype and their neighbors, with subnormals except on WebGPU, which may flush them
    scattered       floats of all magnitudes from tiny to huge in one array; integers of all widths
    nonfinite       ordinary numbers among NaN and infinities
    zeros           mostly zeros of both signs

and these change the operands:

    empty           one named length is 0
    0-d             one operand has no axes
    scalar          one operand is a Python number
    mixed           the operands' dtypes differ

The quick sweep gives the interpreter, which compiles nothing, every dtype and every variation. Other devices take a
seeded sample of the cases, each with one dtype and all values. Inputs depend only on the seed and the case.

Verdict
-------
Results must have NumPy's dtypes and shapes. Integers must be equal, and floats within `ulps` of `scale`. An item that
differs still passes if it is at least as close to a reference of higher precision, which is the expression on operands
widened to long double, or to float64 where the function takes nothing wider. Where NumPy raises, Treadle must raise the
same class of error, by the time that the result is read. Where NumPy refuses only for want of precision, as its linear
algebra refuses float16, Treadle may give the reference's values instead.
"""

from sweep.case import COMPLEX, FLOATS, INEXACT, INTEGERS, REAL, SIGNED, UNSIGNED, Case, Operand, each

__all__ = ["COMPLEX", "FLOATS", "INEXACT", "INTEGERS", "REAL", "SIGNED", "UNSIGNED", "Case", "Operand", "each"]
