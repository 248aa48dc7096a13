"""Elementwise functions."""

from sweep import each

CASES = [
    *each("xp.{}(x)", "negative positive floor ceil trunc", x="n", ulps=0, signed_zeros=True),
]
