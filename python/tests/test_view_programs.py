"""Random programs of views, writes and delayed reads, run line by line on NumPy and on Treadle.

Items are whole numbers, so every result is exact. A failure prints the program. --programs sets how many run.
"""

import copy
import math
import random

import numpy as np
from counting import start_loop
from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from numpy.testing import assert_array_equal

import treadle as td

# Hypothesis chooses the steps, and each step's details come from one seed, which is many times faster.
DICE = st.integers(0, 2**32).map(random.Random)
# The larger shapes pass the sizes at which a write is no longer small, and at which memory is reclaimed.
SHAPES = [(), (7,), (12,), (3, 4), (4, 4), (6, 1), (2, 3, 4), (0, 3)] * 6 + [(70, 70), (5000,)] * 2 + [(260, 260)]
MOST_ITEMS = 70_000


def random_slice(dice, side, length=None):
    if length is None:
        length = dice.choice([side, max(side - 1, 0), max(side - 2, 0), dice.randint(0, side)])
    if length == 0:
        return "0:0"
    step = dice.choice([step for step in (1, 1, 1, -1, 2, -2, 3) if (length - 1) * abs(step) < side])
    low = dice.randrange(side - (length - 1) * abs(step))
    high = low + (length - 1) * abs(step)
    return f"{low}:{high + 1}:{step}" if step > 0 else f"{high}:{low - 1 if low else ''}:{step}"


def basic_key(dice, shape):
    entries = []
    for side in shape:
        is_integer = side and dice.random() < 0.25
        entries.append(str(dice.randrange(-side, side)) if is_integer else random_slice(dice, side))
        if dice.random() < 0.05:
            entries.append("None")
    return ", ".join([*entries, "..."])


class Programs(RuleBasedStateMachine):
    def __init__(self, device):
        super().__init__()
        # NumPy fails to read the right side first if the target has one axis and the two overlap at different strides.
        self.theirs = {"xp": np, "new": np.array, "read_first": copy.copy}
        self.ours = {"xp": td, "new": lambda items: td.asarray(items, device=device), "read_first": lambda x: x}
        for names in self.theirs, self.ours:
            names.update(np=np, items=lambda shape: (np.arange(math.prod(shape), dtype="i4") * 7 % 31).reshape(shape))
        self.arrays, self.scalars = [], []
        self.lines = 0

    def run(self, line):
        note(line)
        self.lines += 1
        with np.errstate(all="ignore"):
            exec(line, self.theirs)
        exec(line, self.ours)

    def bind(self, expression):
        name = f"v{self.lines}"
        self.run(f"{name} = {expression}")
        is_array = isinstance(self.theirs[name], np.ndarray)
        assert isinstance(self.ours[name], td.Scalar) != is_array
        (self.arrays if is_array else self.scalars).append(name)

    def pick(self, dice, writable=False):
        """Mostly a recent one, so that views are chained and writes meet their readers."""
        names = [name for name in self.arrays if not writable or self.theirs[name].flags.writeable]
        name = dice.choice(names[-3:] if dice.random() < 0.5 else names)
        return name, self.theirs[name].shape

    def operand(self, dice, shape):
        """An expression that broadcasts to the shape. It often overlaps what is being written."""
        options = [str(dice.randint(-9, 9)), *self.scalars[-2:]]
        for name in self.arrays:
            sides = self.theirs[name].shape
            if sides and len(sides) >= len(shape) and all(sides):
                extra = len(sides) - len(shape)
                if all(side >= wanted for side, wanted in zip(sides[extra:], shape, strict=True)):
                    key = [str(dice.randrange(side)) for side in sides[:extra]]
                    key += [random_slice(dice, *both) for both in zip(sides[extra:], shape, strict=True)]
                    options += [f"{name}[{', '.join(key)}]"] * 2
        return dice.choice(options)

    def values(self, dice, shape):
        first, second = self.operand(dice, shape), self.operand(dice, shape)
        return dice.choice([first, first, f"{first} + {second}", f"{first} * 3 - {second}"])

    def target(self, dice):
        name, shape = self.pick(dice, writable=True)
        text = f"{name}[{basic_key(dice, shape)}]" if dice.random() < 0.8 else f"{name}[...]"
        return text, eval(text, self.theirs).shape

    def advanced_key(self, dice, name, shape):
        if not shape or not all(shape):
            return "..."
        indices = [dice.randrange(-shape[0], shape[0]) for _ in range(dice.randint(1, 5))]
        keys = [f"{name} % 3 == 0", f"{name} > 9", str(indices), f"new(np.array({indices})) * 1"]
        if len(shape) > 1:
            keys += [f"{indices}, {random_slice(dice, shape[1])}", f":, {[i % shape[1] for i in indices]}"]
        return dice.choice(keys)

    @initialize(dice=DICE)
    def start(self, dice):
        self.create(dice)

    @rule(dice=DICE)
    def create(self, dice):
        shape = dice.choice(SHAPES)
        self.bind(dice.choice([f"new(items({shape}))", f"xp.zeros_like(new(items({shape})))"]))

    @rule(dice=DICE)
    def slice(self, dice):
        name, shape = self.pick(dice)
        self.bind(f"{name}[{basic_key(dice, shape)}]")

    @rule(dice=DICE)
    def rearrange(self, dice):
        name, shape = self.pick(dice)
        size = math.prod(shape)
        forms = [
            "{}.T",
            "{}.ravel()",
            "{}.reshape(-1)",
            "{}.squeeze()",
            "xp.expand_dims({}, 0)",
            "{}.copy()",
            "{}.real",
        ]
        forms += [f"{{}}.reshape({side}, -1)" for side in (2, 3) if size and size % side == 0]
        if 2 * size <= MOST_ITEMS:
            forms.append(f"xp.broadcast_to({{}}, {(2, *shape)})")
        if shape:
            forms += ["xp.flip({})", "xp.moveaxis({}, 0, -1)"]
        if shape and shape[0]:
            forms.append("next(iter({}))")
        if len(shape) > 1:
            forms += ["{}.diagonal()", "{}.mT"]
        self.bind(dice.choice(forms).format(name))

    @rule(dice=DICE)
    def compute(self, dice):
        name, shape = self.pick(dice)
        forms = [f"{name} + {self.operand(dice, shape)}", f"{name}.sum(dtype='i4')", f"-{name}"]
        if len(shape) == 1:
            forms.append(f"{name}.cumsum(dtype='i4')")
        # NumPy gives some reductions and gathers another order in memory, which the copy leaves out.
        if len(shape) > 1:
            forms.append(f"{name}.sum(0, dtype='i4').copy()")
        if all(shape):
            forms += [f"{name}[{tuple(dice.randrange(side) for side in shape)}]", f"{name}.max()"]
        forms.append(f"{name}[{self.advanced_key(dice, name, shape)}].copy()")
        self.bind(dice.choice(forms))

    @rule(dice=DICE, sign=st.sampled_from(["=", "=", "+=", "-=", "*="]))
    def assign(self, dice, sign):
        for _ in range(dice.choice([1, 1, 1, 4])):
            target, shape = self.target(dice)
            values = self.values(dice, shape)
            self.run(
                f"{target} = read_first({values})" if sign == "=" and len(shape) == 1 else f"{target} {sign} {values}"
            )

    @rule(dice=DICE)
    def assign_one_item(self, dice):
        name, shape = self.pick(dice, writable=True)
        for _ in range(dice.randint(1, 4) if all(shape) else 0):
            self.run(f"{name}[{tuple(dice.randrange(side) for side in shape)}] = {self.values(dice, ())}")

    @rule(dice=DICE, sign=st.sampled_from(["=", "+="]))
    def assign_by_arrays(self, dice, sign):
        name, shape = self.pick(dice, writable=True)
        target = f"{name}[{self.advanced_key(dice, name, shape)}]"
        # NumPy reads values that overlap a masked target as it writes, so they are made a new array first.
        values = dice.choice([f"{target} * 2", f"1 * ({self.values(dice, eval(target, self.theirs).shape)})"])
        self.run(f"{target} {sign} {values}")

    @rule(dice=DICE)
    def assign_through_out(self, dice):
        target, shape = self.target(dice)
        where = dice.choice(["", f", where={target} > 5"])
        self.run(f"xp.add({target} * 2, {self.operand(dice, shape)}, out={target}{where})")

    @rule(dice=DICE)
    def add_at(self, dice):
        name, shape = self.pick(dice, writable=True)
        if shape and all(shape):
            self.run(f"xp.add.at({name}, {[dice.randrange(shape[0]) for _ in range(4)]}, {dice.randint(1, 9)})")

    @rule(dice=DICE)
    def assign_through_flat(self, dice):
        name, shape = self.pick(dice, writable=True)
        self.run(f"{name}.flat[{random_slice(dice, math.prod(shape))}] = {dice.randint(1, 9)}")

    @rule(dice=DICE, dtype=st.sampled_from(["u4", "i2", "u1"]))
    def assign_as_another_type(self, dice, dtype):
        name, shape = self.pick(dice, writable=True)
        if shape and all(shape) and self.theirs[name].strides[-1] == 4:
            self.run(f"{name}.view('{dtype}')[..., ::3] += 1")

    @rule(dice=DICE)
    def read(self, dice):
        self.compare(dice.choice(self.arrays + self.scalars))

    @rule(dice=DICE)
    def drop(self, dice):
        names = dice.choice([self.arrays, self.scalars])
        # The first array stays, so that there is always one to write.
        if len(names) > 1:
            self.run(f"del {names.pop(dice.randrange(1, len(names)))}")

    def compare(self, name):
        note(f"read({name})")
        assert_array_equal(np.asarray(self.ours[name]), self.theirs[name], strict=True)

    def teardown(self):
        for name in reversed(self.scalars + self.arrays):
            self.compare(name)


def run_programs(make, count, pytestconfig):
    options = settings(
        max_examples=count,
        stateful_step_count=25,
        deadline=None,
        database=None,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(pytestconfig.getoption("sweep_seed"))(make), settings=options)


def test_random_programs_give_numpys_results(device, pytestconfig):
    count = pytestconfig.getoption("programs") * (10 if device == "interpreter" else 1)
    run_programs(lambda: Programs(device), count, pytestconfig)


def test_random_programs_give_them_in_a_loop_too(in_loop, pytestconfig):
    def make():
        start_loop(in_loop)
        return Programs(in_loop)

    run_programs(make, pytestconfig.getoption("programs") * (10 if in_loop == "interpreter" else 1), pytestconfig)
