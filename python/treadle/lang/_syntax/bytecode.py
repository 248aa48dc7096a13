"""What the instructions of a function without source reveal about its variables and jumps."""

import dis
import functools
import itertools
from collections.abc import Iterator
from types import CodeType

_ENDS = ("RETURN_", "RAISE_", "RERAISE")
_ALWAYS_JUMPS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_ABSOLUTE")
_CLEANUP = ("POP_TOP", "POP_EXCEPT", "NOP", "NOT_TAKEN", "EXTENDED_ARG")


@functools.lru_cache(maxsize=16)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def _position(code: CodeType, offset: int) -> int:
    return max(k for k, one in enumerate(_instructions(code)) if one.offset <= offset)


def _is_jump(one: dis.Instruction) -> bool:
    return one.opcode in dis.hasjrel or one.opcode in dis.hasjabs


def _accesses(one: dis.Instruction) -> Iterator[tuple[str, str]]:
    """Pairs such as ("LOAD", "x"). From Python 3.13, one instruction may make two."""
    if one.opcode in dis.haslocal or one.opcode in dis.hasfree:
        kinds = [word for word in one.opname.split("_") if word in ("LOAD", "STORE")]
        yield from zip(kinds, one.argval if isinstance(one.argval, tuple) else [one.argval], strict=False)


def may_read(code: CodeType, offset: int, name: str) -> bool:
    """Whether some path from the offset reads the variable before assigning to it."""
    instructions, pending, seen = _instructions(code), [_position(code, offset)], set()
    while pending:
        k = pending.pop()
        if k in seen or k == len(instructions):
            continue
        seen.add(k)
        one = instructions[k]
        access = next((kind for kind, variable in _accesses(one) if variable == name), None)
        if access == "LOAD":
            return True
        if access is None and _is_jump(one):
            pending.append(_position(code, one.argval))
        if access is None and not one.opname.startswith(_ENDS + _ALWAYS_JUMPS):
            pending.append(k + 1)
    return False


def returns_value(code: CodeType) -> bool:
    """Whether it has a `return` of anything but a constant."""
    pairs = itertools.pairwise(_instructions(code))
    return any(last.opname == "RETURN_VALUE" and before.opname != "LOAD_CONST" for before, last in pairs)


def _continuation(code: CodeType, k: int) -> list[tuple[str, object]]:
    """The next few instructions that do something. The compiler copies short tails, so offsets cannot be compared."""
    steps: list[tuple[str, object]] = []
    instructions = _instructions(code)
    for _ in instructions:
        one = instructions[k]
        if one.opname.startswith(_ALWAYS_JUMPS):
            k = _position(code, one.argval)
            continue
        if one.opname not in _CLEANUP:
            steps.append(("jump", None) if _is_jump(one) else (one.opname, one.argval))
        if len(steps) == 4 or one.opname.startswith(_ENDS) or _is_jump(one):
            break
        k += 1
    return steps


def is_jumping_out(code: CodeType, offset: int, line: int) -> bool:
    """At a call of `__exit__`: whether what follows differs from what follows the `with` statement on that line.

    The statement's exception handler shows the latter, since it goes there when an exception is suppressed.
    """
    instructions = _instructions(code)
    lines = {at: number for start, end, number in code.co_lines() for at in range(start, end, 2)}
    expected = [
        _continuation(code, _position(code, next(filter(_is_jump, instructions[k:])).argval))
        for k, one in enumerate(instructions)
        if one.opname == "WITH_EXCEPT_START" and lines.get(one.offset) == line
    ]
    return bool(expected) and _continuation(code, _position(code, offset) + 1) not in expected
