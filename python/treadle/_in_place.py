"""Guards for calls that change an array, which do nothing that can be seen if it is a temporary."""

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec

_Arguments = ParamSpec("_Arguments")


def temporaries_in(holder: Any, keys: Iterable[object]) -> set[int]:
    """The ids of the items that nothing else holds. Before Python 3.11 the caller's stack does, and none is found."""
    return {id(holder[key]) for key in keys if sys.getrefcount(holder[key]) == 2}


def changes_argument(position: int) -> Callable[[Callable[_Arguments, None]], Callable[_Arguments, None]]:
    """Makes a function refuse a temporary for that parameter, given by position or by name."""

    def guard(function: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
        name = function.__code__.co_varnames[position]

        @functools.wraps(function)
        def guarded(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> None:
            by_position = position < len(arguments) and temporaries_in(arguments, [position])
            if by_position or (name in options and temporaries_in(options, [name])):
                raise ValueError(
                    f"{function.__name__}: this would change only a temporary array, because a slice is never a way to"
                    " write to its parent. Give it a name, and assign it back"
                )
            function(*arguments, **options)

        return guarded

    return guard
