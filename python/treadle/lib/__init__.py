"""The place where NumPy keeps its stride tricks."""

from treadle.lib import stride_tricks as stride_tricks
