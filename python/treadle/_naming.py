"""For functions that are made from a row of a table."""

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


def named(function: _Function, name: str, doc: str) -> _Function:
    """Gives it the name and docstring that help(), errors and pickles use."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function
