"""What to tell a user whose Python needed a value that exists only on the device."""

import inspect

from treadle.lang._syntax.source import definition_of
from treadle.lang._syntax.transform import RUNTIME
from treadle.lang._tracing import users_frame

_EXPLICIT = "`with lang.if_()`, `with lang.for_()`, lang.select() and lang's maths"


def why_not_rewritten(
    otherwise: str = "; `match`, `sorted`, `key=` and comparisons of tuples are not transformed, so write `if` statements on numbers, or use lang.select() and & | ~",
) -> str:
    """The end of a message: why the user's current function was not rewritten, or `otherwise` if it was."""
    frame = users_frame()
    code = frame.f_code
    if RUNTIME in code.co_freevars:
        return otherwise
    if code.co_flags & inspect.CO_GENERATOR:
        return f"; generators are not transformed, so use {_EXPLICIT}"
    if definition_of(code, frame.f_globals) is None:
        return (
            f", because the source of {code.co_name}() cannot be read, or has changed since it was imported. Define it"
            f" in a file or a notebook cell, or use {_EXPLICIT}"
        )
    return f", because the kernel does not call {code.co_name}() directly; decorate it with @lang.function"
