"""Names for annotations."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy

from treadle._core import Array, Device
from treadle._dtypes import ExtraFloat

Number: TypeAlias = bool | int | float | complex
# Python's numbers are weak, as they are in NumPy. The others go through asarray().
Operand: TypeAlias = Array | Number | numpy.ndarray[Any, Any] | numpy.generic | Sequence[Any]
DType: TypeAlias = numpy.dtype[Any] | ExtraFloat
DTypeLike: TypeAlias = DType | type | str
DeviceLike: TypeAlias = Device | str
ShapeLike: TypeAlias = int | Sequence[int]
Axes: TypeAlias = int | Sequence[int] | None
Bytes: TypeAlias = Operand | bytes | bytearray | memoryview
Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
# A function returns its `out`, although the annotation says Array. One of NumPy's is filled by a readback.
Out: TypeAlias = Array | numpy.ndarray[Any, Any] | None
Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Monoid: TypeAlias = Literal["sum", "prod", "min", "max", "any", "all"]
