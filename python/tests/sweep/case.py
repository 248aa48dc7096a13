"""How a case of the sweep is written. Sets of dtypes, of variations and of names are strings of words."""

from collections.abc import Callable
from dataclasses import dataclass

SIGNED = "int8 int16 int32 int64 "
UNSIGNED = "uint8 uint16 uint32 uint64 "
INTEGERS = SIGNED + UNSIGNED
FLOATS = "float16 float32 float64 "
COMPLEX = "complex64 complex128 "
INEXACT = FLOATS + COMPLEX
REAL = "bool " + INTEGERS + FLOATS

VALUES = ("ordinary", "huge", "tiny", "limits", "scattered", "nonfinite", "zeros")
FORMS = ("empty", "0-d", "scalar", "mixed")


@dataclass(frozen=True)
class Operand:
    """A random array.

    shape   lengths, as numbers or names
    dtypes  those that it may have; by default it has the trial's
    values  the one variation that its values always come from; by default they follow the trial
    then    a function from the drawn NumPy array to the operand, such as np.sort
    host    whether Treadle too is given it as a NumPy array
    fixed   whether it keeps its axes in the variations "0-d" and "scalar", as it must if a number would be a size
    """

    shape: str
    dtypes: str | None = None
    values: str | None = None
    then: Callable | None = None
    host: bool = False
    fixed: bool = False


class Case:
    """An expression, its operands, and how its results are judged.

    dtypes        those to try; by default all, since refusals must match too
    without       variations that do not apply; say why in a comment
    lengths       the choices for a named length, such as {"n": (5, 64)}; by default from 2 to 9
    ulps          the error allowed, in epsilons of the result's dtype times the scale; 0 asks for equality
    scale         by default each item's own size; "largest" for that of the largest finite item of its array; or an
                  expression on the widened operands, such as "abs(x).sum()" for a sum, whose terms may cancel
    signed_zeros  whether zeros must have NumPy's signs, except on WebGPU, which may lose them
    theirs        the expression for NumPy, if it is spelled differently there
    exact         the expression for the reference, on the widened operands, if NumPy's will not do
    refuses       dtypes that NumPy takes, for which Treadle raises TypeError by design
    """

    def __init__(
        self,
        expression,
        /,
        *,
        dtypes=REAL + COMPLEX,
        without="",
        lengths=None,
        ulps=8,
        scale=None,
        signed_zeros=False,
        theirs=None,
        exact=None,
        refuses="",
        **operands,
    ):
        unknown = set(without.split()) - {*VALUES, *FORMS}
        if unknown:
            raise ValueError(f"{expression}: there is no variation named {unknown}")
        self.expression = expression
        self.dtypes = dtypes.split()
        self.variations = [name for name in VALUES + FORMS if name not in without.split()]
        self.lengths = lengths or {}
        self.ulps = ulps
        self.scale = scale
        self.signed_zeros = signed_zeros
        self.theirs = theirs or expression
        self.exact = exact or self.theirs
        self.refuses = refuses.split()
        operands = {name: Operand(value) if isinstance(value, str) else value for name, value in operands.items()}
        self.arrays = {name: value for name, value in operands.items() if isinstance(value, Operand)}
        self.alternatives = {name: value for name, value in operands.items() if isinstance(value, list)}
        self.constants = {name: value for name, value in operands.items() if not isinstance(value, Operand | list)}


def each(template, names, /, **options):
    """A case for each name, which replaces {} in the expression and in the options that are expressions."""

    def filled(name):
        texts = {key: options[key] for key in ("theirs", "exact", "scale") if options.get(key)}
        return options | {key: text.replace("{}", name) for key, text in texts.items()}

    return [Case(template.replace("{}", name), **filled(name)) for name in names.split()]
