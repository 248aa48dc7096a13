"""Solves one tridiagonal system for each column, by the Thomas algorithm."""

import treadle as td
from treadle import lang


@td.kernel
def solve_columns(x: lang.View, lower: lang.View, diagonal: lang.View, upper: lang.View) -> None:
    """`x` holds the right-hand sides, and then the solutions. `diagonal` is overwritten."""
    column, rows = lang.global_index(), len(x)
    for row in range(1, rows):
        factor = lower[row, column] / diagonal[row - 1, column]
        diagonal[row, column] -= factor * upper[row - 1, column]
        x[row, column] -= factor * x[row - 1, column]
    x[rows - 1, column] /= diagonal[rows - 1, column]
    for row in range(rows - 2, -1, -1):
        x[row, column] = (x[row, column] - upper[row, column] * x[row + 1, column]) / diagonal[row, column]
