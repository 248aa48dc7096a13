"""Runs a program that was written for NumPy and SciPy on Treadle's arrays.

Code is the script's own, an installed library's or Treadle's (callers.py). Only the script's imports are redirected
(modules.py), to stand-ins whose functions try Treadle's and then the real library's (functions.py, host.py). Array
itself is changed to match NumPy's more closely than Treadle otherwise does (arrays.py):

- A scalar result is read back as NumPy's scalar, because Python and many libraries recognise those by their C type.
- A library that the script calls gets NumPy's arrays, and what it writes to them is copied back (boundary.py, kept.py).
- A library that meets an Array in another way, and asks for a NumPy array, gets a read-only copy, so that no write to it is lost.
- A NumPy function that a library calls runs in NumPy.
"""
