"""Random Python functions, with CPython running the same text as the oracle."""

import random

import pytest
from python_oracle import assert_as_in_python, defined

VARIABLES = ["a", "b", "c", "cells[0]", "cells[1]"]


class Writer:
    """Every stored value is reduced modulo 97, so that 64 bits never overflow."""

    def __init__(self, seed):
        self.random, self.helpers, self.count = random.Random(seed), [], 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self, depth=2):
        if depth == 0 or self.random.random() < 0.3:
            return self.pick(*VARIABLES, "x", str(self.random.randint(-3, 9)))
        a, b = self.number(depth - 1), self.number(depth - 1)
        forms = [f"({a} {self.pick(*'+-*^&')} {b})", f"({a} {self.pick('//', '%')} {self.pick(2, 3, -5)})"]
        forms += [f"({a} if {self.condition(depth - 1)} else {b})", f"({a} {self.pick('and', 'or')} {b})"]
        forms += [f"{self.pick('min', 'max')}({a}, {b})", f"abs({a})", *(f"{name}({a})" for name in self.helpers)]
        return self.pick(*forms)

    def condition(self, depth=1):
        a, b, c = (self.number(min(depth, 1)) for _ in range(3))
        forms = [f"{a} {self.pick('<', '>=', '!=', '==')} {b}", f"{a} < {b} <= {c}", f"{a} % 2", f"{a} in (1, 4, {b})"]
        if depth:
            forms += [f"not {self.condition(0)}", f"({self.condition(0)} {self.pick('and', 'or')} {self.condition(0)})"]
        return self.pick(*forms)

    def block(self, depth, is_in_loop):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, is_in_loop)]
        return ["    " + line for line in lines]

    def statement(self, depth, is_in_loop):
        kind = self.pick("assign", "swap", "jump", *["if", "if", "for", "while"] * (depth > 0))
        if kind == "assign":
            return [f"{self.pick(*VARIABLES)} {self.pick('=', '+=')} {self.number()} % 97"]
        if kind == "swap":
            first, second = self.random.sample(VARIABLES, 2)
            return [f"{first}, {second} = {second}, {self.number(1)} % 97"]
        if kind == "jump":
            jump = self.pick(f"return {self.number(1)} % 97", *["break", "continue"] * is_in_loop)
            return [jump] if self.random.random() < 0.1 else [f"if {self.condition()}:", "    " + jump]
        if kind == "if":
            lines = [f"if {self.condition()}:", *self.block(depth - 1, is_in_loop)]
            if self.random.random() < 0.3:
                lines += [f"elif {self.condition()}:", *self.block(depth - 1, is_in_loop)]
        elif kind == "for":
            bound = f"{self.number(1)} % 5"
            ranges = [bound, f"{bound}, -2, -2", f"0, {bound} - 2, x % 2 * 2 - 1", "2", "0"]
            items = self.pick(*(f"range({one})" for one in ranges), "(1, x)", f"reversed(range({bound}))")
            lines = [f"for {self.pick('a', 'b', '_')} in {items}:", *self.block(depth - 1, True)]
        else:
            self.count += 1
            n = f"n{self.count}"
            test = self.pick(f"{n} < 2", f"{n} < 3 and {self.condition()}", "True")
            lines = [f"{n} = 0", f"while {test}:", f"    {n} += 1", f"    if {n} > 3: break"]
            lines += self.block(depth - 1, True)
        return lines + (["else:", *self.block(depth - 1, is_in_loop)] if self.random.random() < 0.3 else [])

    def function(self, name, depth):
        start = f"    a, b, c, cells = x, 1, {self.pick('x % 3', 2)}, [0, x]"
        end = "    return (a + 3 * b + 5 * c + 7 * cells[0] + 11 * cells[1]) % 9973"
        return "\n".join([f"def {name}(x):", start, *self.block(depth, False), end, ""])

    def program(self):
        helper = self.function("helper", 1)
        self.helpers.append("helper")
        return helper + self.function("main", self.pick(2, 2, 3))


@pytest.mark.parametrize("batch", range(4))
def test_random_functions_give_what_cpython_gives(device, batch, request):
    count = request.config.getoption("graphs") // (1 if device == "interpreter" else 6)
    for seed in range(batch, 4 * max(count, 1), 4):
        text = Writer(seed).program()
        print(f"# Seed {seed}\n{text}")
        assert_as_in_python(defined(text)["main"], device)
