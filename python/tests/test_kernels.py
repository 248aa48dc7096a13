import inspect
import pickle
import re

import numpy as np
import pytest
import scipy.special

import treadle as td
from treadle import lang


@td.kernel
def axpy(y, x, a):
    i = lang.global_index()
    with lang.if_(i < x.size):
        y[i] = a * x[i] + y[i]


def test_a_kernel_changes_the_array_that_it_stores_to_and_no_other(device):
    x = td.arange(1000, dtype=td.float32, device=device)
    y = td.ones(1000, dtype=td.float32, device=device)
    earlier, doubled = y[:10].copy(), 2 * y
    axpy[1000](y, x, 2.0)
    assert y.tolist() == [2 * k + 1 for k in range(1000)]
    assert (earlier.tolist(), doubled.tolist()) == ([1] * 10, [2] * 1000)

    before = td.counters()
    axpy[900](y, x[:900], a=0.5)
    after = td.counters()
    assert (after["compiles"], after["launches"]) == (before["compiles"], before["launches"] + 1)
    assert y[898:901].tolist() == [2246, 2248.5, 1801]


def test_loops_and_branches(device):
    @td.kernel
    def collatz(steps, peaks, limit):
        i = lang.global_index()
        with lang.if_(i >= steps.size):
            lang.return_()
        n, count = lang.Var(i.astype(td.int32) + 1), lang.Var(0, td.int32)
        with lang.while_(lambda: (n != 1) & (count < limit)):
            with lang.if_(n % 2 == 0):
                n //= 2
            with lang.else_():
                n.value = 3 * n + 1
            count += 1
        steps[i] = count
        with lang.for_(1, 100, 2) as k:
            with lang.if_(k == 3):
                lang.continue_()
            with lang.if_(k > i):
                lang.break_()
            peaks[i] += k

    steps, sums = td.zeros(9, td.int32, device=device), td.ones(9, td.int32, device=device)
    collatz[9](steps, sums, 17)
    assert steps.tolist() == [0, 1, 7, 2, 5, 8, 16, 3, 17]
    assert sums.tolist() == [1, 2, 2, 2, 2, 7, 7, 14, 14]


def test_a_tiled_transpose_in_two_dimensions(device):
    @td.kernel(workgroup=(8, 8))
    def transpose(out, source, *, side):
        tile = lang.shared((side, side + 1), source.dtype)
        x, y, _ = lang.local_coordinates()
        column, row, _ = lang.workgroup_coordinates()
        tile[y, x] = source[row * side + y, column * side + x]
        lang.barrier()
        out[column * side + y, row * side + x] = tile[x, y]

    items = np.arange(13 * 21, dtype=np.int16).reshape(21, 13).T
    out = td.zeros((21, 13), td.int16, device=device)
    transpose[21, 13](out, td.asarray(items.T, device=device).T, side=8)
    np.testing.assert_array_equal(out, items.T)


def test_atomics_and_subgroups(device):
    @td.kernel
    def tally(counts, total, values):
        i = lang.global_index()
        part = lang.subgroup_sum(values[i])
        with lang.if_(lang.subgroup_lane() == 0):
            total.atomic_add((), part)
        with lang.if_(i < values.size):
            counts.atomic_add(values[i] % 7, 1)

    values = np.random.default_rng(1).integers(-99, 99, 3000, dtype=np.int32)
    counts, total = td.zeros(7, td.uint32, device=device), td.zeros((), td.int32, device=device)
    tally[values.size](counts, total, td.asarray(values, device=device))
    assert (counts.tolist(), int(total)) == (np.bincount(values % 7).tolist(), values.sum())


def elementwise(function, dtype, *columns):
    @td.kernel
    def each(out, *inputs):
        i = lang.global_index()
        out[i] = function(*(column[i] for column in inputs)).astype(out.dtype)

    out = td.empty(len(columns[0]), dtype, device="interpreter")
    each[out.size](out, *(td.asarray(column, device="interpreter") for column in columns))
    return np.asarray(out)


@pytest.mark.parametrize("dtype", [np.int8, np.uint32, np.int64, np.float32, np.float64])
@pytest.mark.parametrize(
    "text", ["a // b", "a % b", "a / b", "9 - a", "a**2", "2.0**b", "abs(a) + -b", "a >= b", "(a < 3) ^ ~(b != 2)"]
)
def test_operators_mean_what_numpys_do(dtype, text):
    a, b = np.array([[7, -7, 7, -7, 0, 6], [2, 2, -2, -2, 5, 3]]).astype(dtype)
    if dtype == np.uint32:
        b = b % 7
    function = eval(f"lambda a, b: {text}")
    np.testing.assert_allclose(elementwise(function, np.float64, a, b), function(a, b), rtol=2e-7)


def test_integer_powers_are_exact_and_floats_floor_as_numpys_do():
    a, b = np.int64([3, -7, 2, 0]), np.int64([39, 11, 62, 0])
    for function in [lambda a, b: a**b, lambda a, b: a**21, lambda a, b: 2**b, lambda a, b: np.int64(3) * +(a**0)]:
        np.testing.assert_array_equal(elementwise(function, np.int64, a, b), function(a, b))
    x, y = np.float64([1, -4, 0.0, 1]), np.float64([0, 2, -3, 0.1])
    with np.errstate(all="ignore"):
        assert str(elementwise(lambda x, y: x // y, np.float64, x, y)) == str(x // y)
        assert str(elementwise(lambda x, y: x % y, np.float64, x, y)) == str(x % y)


def test_a_python_integer_never_wraps_unnoticed(device):
    @td.kernel
    def below(flags, turns, x, n):
        i = lang.global_index()
        flags[0, i], flags[1, i], flags[2, i] = x[i] < n, i < n - 1, n != i
        with lang.for_(i, n - 300):
            turns[i] += 1

    @td.kernel
    def add(x, n):
        x[lang.global_index()] += n

    x = td.asarray([0, 200], td.uint8, device=device)
    for n in [0, 300, 302, -(2**32)]:
        flags, turns = td.zeros((3, 2), td.bool, device=device), td.zeros(2, td.int32, device=device)
        below[2](flags, turns, x, n)
        assert flags.tolist() == [[0 < n, 200 < n], [0 < n - 1, 1 < n - 1], [n != 0, n != 1]]
        assert turns.tolist() == [len(range(i, n - 300)) for i in range(2)]
    with pytest.raises(OverflowError, match=r"test_kernels.py:\d+: argument 2, 300, does not fit uint8"):
        add[2](x, 300)
    wide = td.ones(1, td.uint64, device=device)
    add[1](wide, 2**63)
    assert wide.tolist() == [2**63 + 1]


def test_literals_are_cast_from_their_own_values():
    assert elementwise(lambda x: lang.cast(2**64 - 1, td.uint64), np.uint64, np.float32([0])) == 2**64 - 1
    assert elementwise(lambda x: lang.cast(16777217.5, td.int32), np.int32, np.float32([0])) == 16777217


def test_variables_swap_by_their_values_and_a_block_may_be_empty():
    @td.kernel(workgroup=1)
    def fibonacci(out, step, *, zero):
        a, b = lang.Var(0), lang.Var(1)
        with lang.for_(0, 10, step):
            a.value, b.value = b.value, a + b
        with lang.if_(a > 0):
            pass
        out[0] = lang.copysign(a.astype(out.dtype), zero)

    out = td.zeros(1, td.float32, device="interpreter")
    for zero, expected in [(0.0, 55), (-0.0, -55)]:
        fibonacci[1](out, 1, zero=zero)
        assert out.tolist() == [expected]
    with pytest.raises(td.ExecutionError, match="step must be positive"):
        fibonacci[1](out, 0, zero=0.0)
        out.tolist()


def test_blocks_may_reuse_names_that_carry_nothing():
    @td.kernel
    def reuses(y, x):
        twice, item = 0, x[0]
        with lang.for_(2) as k:
            twice = x[k]
            twice = twice * 2
            y[k] = twice
        if y.dtype == td.int32:
            with lang.if_(x[0] > 0):
                item = x[1]
                y[2] = item
        else:
            y[2] = item
        y[3] = sum(item for item in (x[0], x[1]))

    y = td.zeros(4, td.int32)
    reuses[1](y, td.asarray([3, 4], td.int32))
    assert y.tolist() == [6, 8, 4, 7]


def test_a_store_to_a_view_reaches_its_base():
    y = td.ones(4, td.float32)
    axpy[2](y[:2], y[2:], 2.0)
    assert y.tolist() == [3, 3, 1, 1]
    axpy[2](y=y[::-2], x=td.asarray([1, 2], td.float32), a=2.0)
    assert y.tolist() == [3, 7, 1, 3]


def test_a_store_to_a_scalar_is_refused():
    @td.kernel
    def clear(total):
        total[()] = 0

    with pytest.raises(TypeError, match="argument 1 is stored to, but a scalar is immutable"):
        clear[1](td.ones(4, td.float32).sum())


def test_maths_functions_are_those_of_their_names():
    x = np.linspace(0.1, 0.9, 5)
    for name in [
        "floor",
        "ceil",
        "rint",
        "sqrt",
        "cbrt",
        "exp",
        "exp2",
        "expm1",
        "log",
        "log2",
        "log10",
        "log1p",
        "sin",
        "cos",
        "tan",
        "asin",
        "acos",
        "atan",
    ]:
        np.testing.assert_allclose(elementwise(getattr(lang, name), np.float64, x), getattr(np, name)(x), rtol=1e-14)
    for name in ["atan2", "hypot", "fmod", "minimum", "maximum"]:
        np.testing.assert_allclose(elementwise(getattr(lang, name), np.float64, x, 1 - x), getattr(np, name)(x, 1 - x))
    np.testing.assert_allclose(elementwise(lang.erf, np.float64, x), scipy.special.erf(x))
    assert elementwise(lambda v: lang.popcount(lang.rotate_left(v, 4) & 15), np.uint8, np.uint8([0xB0])) == 3


def test_checks_and_prints_name_their_lines_and_values(capfd):
    @td.kernel
    def picky(x):
        lang.print_("first is {}", x[0])
        lang.check(x[0] < 0, "index 0 must be negative")

    picky[1](td.asarray([5], device="interpreter"))
    with pytest.raises(td.ExecutionError, match=r"index 0 must be negative \(at test_kernels.py:\d+"):
        td.synchronize()
    assert capfd.readouterr().out == "first is 5\n"


def mixes_types(x, n):
    x[0] = x[0] + n[0]  # expected f32 but got i32


def parts_the_workgroup(x, n):
    with lang.if_(x[lang.global_index()] > 0):
        lang.barrier()  # differs between threads


def leaks_a_value(x, n):
    with lang.for_(3):
        total = x[0] + 1
    x[0] = total  # Var


def returns_in_python(x, n):
    with lang.if_(x[0] > 0):
        x[1] = 0
        return  # use lang.return_()


def breaks_in_python(x, n):
    with lang.for_(3):
        for step in range(2):
            if step:
                break
    for _ in range(2):
        with lang.if_(x[0] > 0):
            continue  # use lang.continue_()


def assigns_in_a_branch(x, n):
    larger, other = x[0], x[1]
    with lang.if_(other > larger):
        larger = other  # `larger.value = ...`
    x[0] = larger


def assigns_in_both_branches(x, n):
    with lang.if_(x[0] > 0):
        sign = 1
    with lang.else_():
        sign = -1  # lang.Var
    n[0] = sign


def assigns_twice(x, n):
    bad = None
    with lang.if_(x[0] > 0):
        bad = 1  # lang.Var
    with lang.if_(x[0] < -5):
        bad = 1
    n[0] = bad


def assigns_for_pythons_next_turn(x, n):
    seen = 0
    for k in range(2):
        n[k] = seen
        with lang.if_(x[k] > 0):
            seen = 1  # lang.Var


def swaps_arrays(x, n):
    a, b = lang.shared(1, td.int32), lang.shared(1, td.int32)
    with lang.for_(4):
        b[0] = a[0] + 1
        a, b = b, a  # for all threads


def ends_a_loop_in_python(x, n):
    limit = 7
    with lang.while_(lambda: n[0] < limit):
        n[0] += 1
        limit = 3  # lang.Var


def counts_in_python(x, n):
    place = 0
    with lang.for_(2):
        x[place] = 1
        place += 1  # lang.Var


def swaps_places(x, n):
    a, b = lang.Var(0), lang.Var(1)
    a.value, b.value = b, a  # read its `.value`


def miscounts(x, n):
    x[0] = lang.sin(x[0], x[1])  # takes 1 arguments


def names_no_type(x, n):
    x[0] = x[0].astype("nope")  # nope


def overflows(x, n):
    n[0] = n[0] + 2**70  # does not fit


def calls_numpy(x, n):
    x[0] = np.sqrt(x[0])  # those of treadle.lang


def counts_from_the_end(x, n):
    x[-1] = 0  # from the end


def calls_an_array_function(x, n):
    x[0] = td.sqrt(x[0])  # those of treadle.lang


def separates_its_else(x, n):
    with lang.if_(x[0] > 0):
        x[0] = 0
    x[1] = 1
    with lang.else_():  # directly
        x[0] = 1


def forgets_with(x, n):
    if lang.if_(x[0] > 0):  # write `with lang.if_(...):`
        x[1] = 0


def stores_a_fraction(x, n):
    n[0] = 1.5  # 1.5


@pytest.mark.parametrize(
    "function",
    [
        *[mixes_types, parts_the_workgroup, leaks_a_value, returns_in_python],
        *[counts_from_the_end, calls_an_array_function, separates_its_else, stores_a_fraction, forgets_with],
        *[breaks_in_python, swaps_places, miscounts, names_no_type, overflows, calls_numpy],
        *[assigns_in_a_branch, assigns_in_both_branches, counts_in_python, assigns_twice, swaps_arrays],
        *[assigns_for_pythons_next_turn, ends_a_loop_in_python],
    ],
)
def test_a_mistake_names_its_line(function):
    lines, first = inspect.getsourcelines(function)
    ((number, words),) = [(first + k, text.split("# ")[1].strip()) for k, text in enumerate(lines) if "# " in text]
    with pytest.raises(
        (td.KernelError, TypeError, IndexError, OverflowError), match=rf"test_kernels.py:{number}: .*{re.escape(words)}"
    ):
        td.kernel(function)[1](td.zeros(2, td.float32), td.zeros(2, td.int32))


def test_a_refused_launch_leaves_its_arrays_whole(device):
    @td.kernel
    def greedy(x):
        room = lang.shared(1 << 19, td.float32)
        room[lang.local_index()] = x[0]
        lang.barrier()
        x[0] = room[1] + 1

    x = td.asarray([3.0], td.float32, device=device)
    with pytest.raises(td.UnsupportedError, match="workgroup memory"):
        greedy[1](x)
    with pytest.raises(TypeError, match="argument 2 takes a treadle.Array"):
        axpy[1](x, np.ones(1), 1.0)
    with pytest.raises(TypeError, match=r"axpy\[count\]"):
        axpy(x, x, 1.0)
    assert x.tolist() == [3]


def test_a_kernel_is_saved_as_text_and_pickled():
    x = td.zeros(1, td.float32)
    assert "test_kernels.py" in axpy.text(x, x, 1.0)
    assert pickle.loads(pickle.dumps(axpy)) is axpy
