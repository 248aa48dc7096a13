"""What a compiled function can reach besides its array arguments, and whether a replay would be true to it."""

import dis
import random
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from types import CodeType, ModuleType
from typing import Any

import numpy

from treadle._compile.outside import is_opaque
from treadle._compile.trees import is_plain
from treadle._core import Array, Scalar
from treadle.lang._flow.snapshot import Slot, Snapshot, is_same

_VARIABLE_OR_ITEM = re.compile(r"(?:.*: )?(\w+)(?:\[[^]]*\])?")


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


def _only_adds_to(code: CodeType, variable: str) -> bool:
    """Whether the code reads the variable only in statements that start with it, and are a `+=` or an append()."""
    steps = list(dis.get_instructions(code))
    lines = {at: line for start, end, line in code.co_lines() for at in range(start, end, 2)}
    for k, step in enumerate(steps):
        if step.argval != variable or step.opname not in ("LOAD_GLOBAL", "LOAD_DEREF"):
            continue
        statement = [other for other in steps[k:] if lines[other.offset] == lines[step.offset]]
        adds = any(other.argrepr == "+=" or other.opname == "INPLACE_ADD" for other in statement)
        starts_it = k == 0 or lines[steps[k - 1].offset] != lines[step.offset] or steps[k - 1].opname == "RESUME"
        if not starts_it or not (adds or steps[k + 1].argval == "append"):
            return False
    return True


class Surroundings:
    """A snapshot of a function's globals, closure and object arguments. Variables that hold arrays may be rebound."""

    def __init__(self, function: object, objects: Iterable[object]) -> None:
        snapshot = Snapshot(function, [("argument.", thing) for thing in objects])
        slots = snapshot.slots
        self.array_slots = [slot for slot in slots if slot.write is not None and isinstance(slot.value, Array)]
        self._guards = [slot for slot in slots if slot.write is None or not isinstance(slot.value, Array)]
        self._are_scalars = [isinstance(slot.value, Scalar) for slot in self.array_slots]
        reached = list(snapshot.objects())
        rebindable = {id(slot.value) for slot in self.array_slots}
        self._fixed = [one for one in reached if type(one) is Array and id(one) not in rebindable]
        self._lists: dict[object, list[Any]] = {id(one): one for one in reached if isinstance(one, list)}
        references = Counter(id(slot.value) for slot in slots if isinstance(slot.value, list | dict))
        self._aliased = {identity for identity, count in references.items() if count > 1}
        self._random_sources = [one for one in reached if isinstance(one, self._random_types())]
        self._functions = snapshot.functions
        self._opaque = [type(one) for one in reached if is_opaque(one) and not isinstance(one, self._random_types())]
        self.on_host = [one for one in reached if isinstance(one, numpy.ndarray)]
        # It must not keep alive the arrays that those variables held.
        self.array_slots = [slot._replace(value=None) for slot in self.array_slots]

    @staticmethod
    def _random_types() -> tuple[type, ...]:
        theirs = sys.modules.get("numpy.random")
        return (random.Random,) if theirs is None else (random.Random, theirs.Generator, theirs.RandomState)

    def arrays(self) -> list[Array] | None:
        """The arrays that it reaches now, those in variables first. None if anything else has changed."""
        for slot in self._guards:
            now = slot.read()
            if now is not slot.value and not is_same(now, slot.value):
                return None
        found = [slot.read() for slot in self.array_slots]
        for array, was_scalar in zip(found, self._are_scalars, strict=True):
            if not isinstance(array, Array) or isinstance(array, Scalar) != was_scalar:
                return None
        return found + self._fixed

    def random_state(self) -> str:
        """Differs after a draw from Python's or NumPy's generators."""
        theirs = sys.modules.get("numpy.random")
        sources: list[Any] = [random, *([theirs] if theirs else []), *self._random_sources]
        return repr([_state_of(source) for source in sources])

    def obstacle_after_call(self) -> str:
        """What the call that has just run did that a replay would not, or nothing."""
        if self._opaque:
            return f"it uses a {self._opaque[0].__name__}, whose changes cannot be seen"
        for slot in [slot for slot in self._guards if not is_same(slot.read(), slot.value)]:
            if not self._is_tally(slot):
                return f"it changes {slot.name}"
            self._guards = [other for other in self._guards if other is not slot]
        return ""

    def _is_tally(self, slot: Slot) -> bool:
        """Whether it is a count of calls that the function only adds to, as one does to see when it is traced."""
        variable = _VARIABLE_OR_ITEM.fullmatch(slot.name)
        if variable is None or type(slot.value) is not int or type(slot.read()) is not int:
            return False
        if (slot.identity[0] if isinstance(slot.identity, tuple) else slot.identity) in self._aliased:
            return False
        if slot.write is None:
            added = self._lists.get(slot.identity, [])[slot.value :]
            if not added or not all(is_plain(one) and not isinstance(one, float | numpy.generic) for one in added):
                return False
        return all(_only_adds_to(code, variable[1]) for one in self._functions for code in _codes(one.__code__))


def _state_of(source: Any) -> object:
    if hasattr(source, "bit_generator") and not isinstance(source, ModuleType):
        return source.bit_generator.state
    if hasattr(source, "getstate"):
        return hash(source.getstate())
    state = source.get_state(legacy=False)
    return [part.tobytes() if hasattr(part, "tobytes") else part for part in state["state"].values()], state[
        "has_gauss"
    ]
