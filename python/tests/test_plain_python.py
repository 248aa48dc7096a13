"""Python's own control flow in kernels. CPython, running the same function, is the oracle."""

import dataclasses
import functools
import math
import types
from typing import NamedTuple

import numpy as np
import pytest
from python_oracle import assert_as_in_python

import treadle as td
from treadle import lang


def branches(x):
    if x < 0:
        sign = -1
    elif x == 0:
        sign = 0
    else:
        sign = 1
    return sign * 10 + (1 if 2 < x <= 7 and not x % 2 else x or 5)


def collatz(x):
    steps = 0
    while x > 1:
        x = x // 2 if x % 2 == 0 else 3 * x + 1
        steps += 1
    return steps


def fibonacci(x):
    a, b = 0, 1
    for _ in range(x):
        a, b = b, a + b
    return a


def counts_down(x):
    total = 0
    for k in range(x, -2, -3):
        total = total * 2 + k
    for k in range(0, x, -1 if x < 0 else 2):
        total += k
    return total


def least_factor(x):
    for k in range(2, x):
        if x % k == 0:
            break
    else:
        return -1
    return k


def returns_from_nested_loops(x):
    for a in range(x):
        for b in (1, 2, 3):
            if b == a:
                continue
            if a * b > 10:
                return a * 100 + b
    return 0


def loops_until_it_breaks(x):
    while True:
        x += 5
        if (rest := x % 4) == 0 or (rest := rest + 10) == 13:
            break
    return x + rest


def assigns_on_some_paths(x):
    if x > 3:
        half = x // 2
    return half if x > 5 else 0


def changes_items(x):
    sums, named = [0, 0], {"odd": 0}
    alias = sums
    for k in range(x):
        for j in range(2):
            sums[j] += k * j + 1
        if k % 2:
            named["odd"] += 1
    return alias[0] + 10 * alias[1] + 1000 * named["odd"]


class Counter:
    __slots__ = ["__count"]

    def __init__(self):
        self.__count = 0

    def __call__(self, x):
        if x > 4:
            self.__count += x
        return self.__count


def changes_attributes(x):
    counter, box = Counter(), types.SimpleNamespace(best=0)
    for k in range(x):
        box.best = counter(k)
    return box.best


def changes_a_nonlocal(x):
    total = 0

    def add(amount):
        nonlocal total
        if amount % 3:
            total += amount

    for k in range(x):
        add(k)
    return total


def doubled(v):
    v *= 2
    return v


def passes_by_value(x):
    return doubled(x) + x + functools.partial(collatz, x)()


class Hit(NamedTuple):
    distance: int
    item: int


@dataclasses.dataclass
class Bounds:
    low: int
    high: int


def carries_records(x):
    best, bounds = Hit(99, -1), Bounds(0, 0)
    for k in range(x):
        if abs(k - 4) < best.distance:
            best = Hit(abs(k - 4), k)
            bounds = Bounds(bounds.high, k)
        bounds.high += 1
    return best.distance + 100 * best.item + 1000 * bounds.low + bounds.high


def indexes_a_list_in_a_long_loop(x):
    weights, total = [k * k for k in range(100)], x
    for k in range(100):
        if k > x:
            break
        total += weights[k]
    return total


def keeps_pythons_integers_in_a_host_recurrence(x):
    seed = 1
    for _ in range(100):
        seed = seed * 6364136223846793005 % (2**61 - 1)
    table = [0] * 3
    for k in range(2000):
        seed = seed * 6364136223846793005 % (2**61 - 1) if k % 2 else seed + 1
    for _ in range(70):
        for k in range(70):
            table[k % 3] += 1
    return x + seed % 1000 + table[0]


def reuses_a_name_for_another_type(x):
    t = (1, 2)
    if x > 0:
        t = x > 3
        x += 1 if t else 2
    return x


def uses_builtins(x):
    total = max(x, 2, -x) + min([x, 3]) + int(x / 2) + round(x / 4) + math.floor(x / 3) + divmod(x, 3)[1]
    for k, (a, b) in enumerate(zip(range(x), reversed(range(1, 9, 2)), strict=False), 1):
        total += k * a * b
    return total + int(any(x == k for k in (1, 2))) + int(all([x > 0, x < 5])) + int(x not in (3, 4))


class Gate(Counter):
    def __call__(self, x):
        if x > 100:
            raise ValueError("too large")
        return super().__call__(x) if x % 2 else 0


def counts_conditions(x):
    count = 0
    for k in range(x):
        count += k % 3 == 0
    return count + 2 * (not x) + Gate()(x)


def clamped(v):
    return max(v, 0)


def calls_indirectly(x):
    return sum(map(lang.function(clamped), [x, -x, 2]))


@pytest.mark.parametrize(
    "function",
    [
        *[branches, collatz, fibonacci, counts_down, least_factor, returns_from_nested_loops, loops_until_it_breaks],
        *[assigns_on_some_paths, changes_items, changes_attributes, changes_a_nonlocal, passes_by_value],
        *[carries_records, indexes_a_list_in_a_long_loop, keeps_pythons_integers_in_a_host_recurrence],
        *[reuses_a_name_for_another_type, uses_builtins, calls_indirectly, counts_conditions],
    ],
)
def test_a_function_gives_what_it_gives_in_python(function, device):
    assert_as_in_python(function, device)


def test_a_python_number_takes_the_type_of_what_it_meets(device):
    def series(x):
        total, term = 0, 1
        for k in range(1, 1000):
            total += term
            term *= x / k
            if abs(term) < 1e-9:
                break
        return math.log(total) + math.sqrt(float(k > 0))

    assert_as_in_python(series, device, [0.5, 1, 3], np.float32)


def test_positions_count_as_pythons_integers_in_ranges(device):
    @td.kernel
    def neighbours(sums, last, x):
        i = lang.global_index()
        if i >= x.size:
            return
        for k in range(i - 1, i + 2):
            sums[i] += k
        found = -1
        for k in range(x.size - 1, -1, -1):
            if x[k] > x[i]:
                found = k
                break
        last[i] = found

    sums, last = td.zeros(4, td.int32, device=device), td.zeros(4, td.int32, device=device)
    neighbours[4](sums, last, td.asarray([1, 9, 5, 2], td.int32, device=device))
    assert (sums.tolist(), last.tolist()) == ([0, 3, 6, 9], [3, -1, 1, 2])


def test_operands_that_python_skips_have_no_effect(device):
    @td.kernel(workgroup=8)
    def count(calls):
        i = lang.global_index()
        if i < 3 and calls.atomic_add(0, 1) >= 0 or calls.atomic_add(1, 1) < 0:
            assert 2 > i >= calls.atomic_add(2, 1) * 0 or i == 2

    def run():
        calls = td.zeros(3, td.uint32, device=device)
        count[8](calls)
        return calls.tolist()

    assert run() == [3, 5, 2]


def test_known_conditions_specialise_and_only_short_or_static_loops_unroll():
    @td.kernel
    def total(x, *, count, unrolls):
        for k in lang.static(range(count)) if unrolls else range(count):
            x[0] += x[k]
        if count < 0:
            raise NotImplementedError

    def loads(**options):
        return total.text(td.zeros(1, td.float32), **options).count("load")

    assert loads(count=10**9, unrolls=False) == loads(count=1, unrolls=False)
    assert loads(count=100, unrolls=True) == 25 * loads(count=4, unrolls=False)


def test_a_long_recurrence_of_arguments_stays_a_loop():
    @td.kernel
    def logistic(out, rate):
        x, highs = 0.5, 0
        for _ in range(1000):
            x = rate * x * (1 - x)
            if x > 0.6:
                highs += 1
        out[0] = highs

    assert len(logistic.text(td.zeros(1, td.int32), 3.2).splitlines()) < 100


def test_plain_and_explicit_forms_mix(device):
    @td.kernel(workgroup=4)
    def mixed(out):
        i = lang.global_index()
        plain, explicit = 0, lang.Var(0, td.int32)
        while plain < 9:
            plain += 1
            with lang.if_(plain > i):
                lang.break_()
        with lang.for_(5, 0, -2) as k:
            for _ in range(100):
                if k < i:
                    lang.break_()
            explicit += k
        out[i] = 100 * plain + doubled(explicit) - explicit

    out = td.zeros(4, td.int32, device=device)
    mixed[4](out)
    assert out.tolist() == [109, 209, 308, 408]


def test_a_helper_can_still_update_a_var_on_purpose():
    def accumulate(total, amount):
        total += amount

    def negate(v):
        v.value = -v

    @td.kernel(workgroup=1)
    def update(out):
        total = lang.Var(1, td.int32)
        accumulate(total, 2)
        negate(total)
        out[0] = total

    out = td.zeros(1, td.int32)
    update[1](out)
    assert out.tolist() == [-3]


SCALE = 2


def scaled(x):
    return SCALE * x


def test_changed_globals_and_closures_take_effect(device, monkeypatch):
    offset, options, weights, traces = 0, types.SimpleNamespace(shifts=[0]), np.int32([1]), []

    @td.kernel(workgroup=1)
    def compute(out):
        traces.append(None)
        if out[0] >= 0:
            out[0] = scaled(weights[0]) + offset + sum(options.shifts)

    def run():
        out = td.zeros(1, td.int32, device=device)
        compute[1](out)
        return out.tolist()[0]

    assert (run(), run(), len(traces)) == (2, 2, 1)
    monkeypatch.setitem(globals(), "SCALE", 3)
    assert run() == 3
    offset = 10
    assert run() == 13
    options.shifts.append(100)
    assert run() == 113
    weights[0] = 2
    assert (run(), run(), len(traces)) == (116, 116, 5)
