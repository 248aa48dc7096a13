"""The few things that NumPy, CuPy, JAX and Treadle do not spell alike."""

import importlib
from collections.abc import Callable
from typing import Any


def is_jax(xp: Any) -> bool:
    return bool(xp.__name__ == "jax.numpy")


def scipy_module(xp: Any, name: str) -> Any:
    """That module of SciPy, or the library's own version of it."""
    root = {"numpy": "scipy", "cupy": "cupyx.scipy", "jax.numpy": "jax.scipy"}.get(xp.__name__, xp.__name__)
    return importlib.import_module(f"{root}.{name}")


def assign(xp: Any, x: Any, index: Any, values: Any) -> Any:
    """Writes in place, except in JAX, whose arrays are immutable."""
    if is_jax(xp):
        return x.at[index].set(values)
    x[index] = values
    return x


def iterate(xp: Any, steps: int, step: Callable[[Any, Any], Any], state: Any) -> Any:
    """A Python loop of `state = step(k, state)`. JAX gets the compiled loop that its users would write."""
    if is_jax(xp):
        import jax

        return jax.lax.fori_loop(0, steps, step, state)
    for k in range(steps):
        state = step(k, state)
    return state


def sample(xp: Any, items: Any, count: int) -> Any:
    """Draws without replacement."""
    if is_jax(xp):
        import jax

        return jax.random.choice(jax.random.key(1), items, (count,), replace=False)
    generator = xp.random if xp.__name__ == "cupy" else xp.random.default_rng(1)
    return generator.choice(items, count, replace=False)
