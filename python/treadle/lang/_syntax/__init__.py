"""Rewrites a Python function so that its control flow can depend on values on the device."""
