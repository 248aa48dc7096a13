"""Traces Python's control flow into branches, loops and variables of the kernel language.

While tracing, a Python variable holds an immutable Value. Where several paths meet, as after an `if`, each variable
that differs between them travels in a kernel variable, which every path writes as it ends:

    best = -1                     v = variable(i32)
    if x[i] > 0:                  if x[i] > 0:  write(v, n[i])
        best = n[i]               else:         write(v, -1)
    y[i] = best                   y[i] = read(v)

The IR is append-only, so `v` must be declared before the branch that reveals its type. A kernel is therefore traced in
passes (passes.py). Each declares what the previous one learned, and the first to learn nothing new is the kernel.
"""
