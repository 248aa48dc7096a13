"""Views whose items overlap."""

from treadle._generated.arrays import sliding_window_view
from treadle._memory import as_strided

__all__ = ["as_strided", "sliding_window_view"]
