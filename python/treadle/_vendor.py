"""cuBLAS, OpenBLAS and LAPACK."""

import os
from importlib.util import find_spec

from treadle._core import call_any

__all__ = ["set_vendor_libraries"]


def set_vendor_libraries(enabled: bool, /) -> bool:
    """With them off, products run Treadle's own kernels, and what needs LAPACK raises. Gives the former setting."""
    return bool(call_any("set_vendor_libraries", enabled))


def _suggest_wheels() -> None:
    """A wheel's OpenBLAS lies where the system's loader does not look. This imports and loads nothing."""
    for package, libraries in ("scipy_openblas32", "lib"), ("scipy", "../scipy.libs"):
        spec = find_spec(package)
        folder = os.path.join(os.path.dirname(spec.origin), libraries) if spec and spec.origin else ""
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if name.startswith("libscipy_openblas"):
                call_any("suggest_openblas", os.path.join(folder, name))


_suggest_wheels()
