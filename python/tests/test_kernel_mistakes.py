"""Python that a kernel cannot honour is refused, with or without source."""

import importlib.util
import inspect
import itertools
import re
import types

import cloudpickle
import pytest
from python_oracle import defined
from subprocesses import output_of

import treadle as td
from treadle import lang

SEEN = 0


def appends(x):
    found = []
    if x[0] > 0:  # `found` is changed
        found.append(1)


def sets_a_global(x):
    global SEEN
    if x[0] > 0:  # lives outside the kernel
        SEEN = 1


def mixes_types(x):
    v = x[0]
    if v > 0:
        v = v.astype(td.float32)
    x[0] = v  # float32 or int32


def starts_from_none(x):
    best = None
    for item in x:
        if best is None:  # None or int32
            best = item


def chooses_an_array(x):
    a, b = lang.shared(1, td.int32), lang.shared(1, td.int32)
    for _ in range(x[0]):
        a, b = b, a  # only numbers


def returns_on_one_path(x):
    def helper(v):  # the result is
        if v > 0:
            return v

    x[0] = helper(x[0])


def indexes_a_list(x):
    x[0] = [1, 2][x[0]]  # lang.table()


def recurses(x):
    def factorial(n):  # recursion
        return 1 if n < 2 else n * factorial(n - 1)

    x[0] = factorial(x[0])


def returns_a_value(x):
    if x[0] > 0:
        return 1  # returns none


def unrolls_an_unknown_length(x):
    for _ in lang.static(range(x[0])):  # known while tracing
        pass


def changes_a_list_with_two_names(x):
    first = second = [1]
    if x[0] > 3:  # has a second name
        first = [5]
    first[0] += 1
    x[0] = second[0]


def advances_an_iterator(x):
    items = iter([1, 2])
    for k in range(x[0]):
        x[k] = next(items)  # an iterator would advance


def sets_an_item_in_a_block(x):
    best = [0]
    with lang.if_(x[0] > 0):  # `best[0]`
        best[0] = 1


def sets_an_attribute_in_a_block(x):
    box = types.SimpleNamespace(best=0)
    with lang.if_(x[0] > 0):  # `box.best`
        box.best = 1


def sets_a_nonlocal_in_a_block(x):
    best = 0

    def update():
        nonlocal best
        best = 1

    with lang.if_(x[0] > 0):  # best`
        update()
    x[0] = best


IN_BLOCKS = [sets_an_item_in_a_block, sets_an_attribute_in_a_block, sets_a_nonlocal_in_a_block]


def launch(function):
    x = td.asarray([3, 4], td.int32, device="interpreter")
    (function if isinstance(function, lang.Kernel) else td.kernel(function, workgroup=1))[1](x)
    return x.tolist()


def without_source(text):
    module = {"lang": lang, "types": types}
    exec(text, module)  # noqa: S102
    return list(module.values())[-1]


@pytest.mark.parametrize(
    "function",
    [
        *[appends, sets_a_global, mixes_types, starts_from_none, chooses_an_array, returns_on_one_path, indexes_a_list],
        *[
            recurses,
            returns_a_value,
            unrolls_an_unknown_length,
            changes_a_list_with_two_names,
            advances_an_iterator,
            *IN_BLOCKS,
        ],
    ],
)
def test_a_mistake_names_its_line(function):
    lines, first = inspect.getsourcelines(function)
    ((number, words),) = [(first + k, text.split("# ")[1].strip()) for k, text in enumerate(lines) if "# " in text]
    with pytest.raises((td.KernelError, TypeError), match=rf"mistakes.py:{number}: .*{re.escape(words)}"):
        launch(function)


def test_an_exception_cannot_carry_a_condition_out_of_its_branch():
    def catches(x):
        try:
            if x[0] > 9:
                raise ValueError
        except ValueError:
            x[0] = 0

    with pytest.raises(td.KernelError, match="caught outside"):
        launch(catches)


def test_assertions_and_unassigned_variables_fail_in_the_threads_concerned():
    for body, words in [
        ("assert x[0] > 3, 'too small'", "too small"),
        ("if x[0] < 4: raise ValueError('low')", "ValueError: low"),
        ("if x[0] > 3: v = 1\n x[0] = v", "`v` is read"),
    ]:
        with pytest.raises(td.ExecutionError, match=words):
            launch(defined(f"def f(x):\n {body}\n x[1] = 0")["f"])


@pytest.mark.parametrize(
    "text",
    [
        *map(inspect.getsource, IN_BLOCKS),
        "def f(x):\n v = 0\n with lang.if_(x[0] > 9):\n  v = 1\n x[0] = v",
        "def f(x):\n v = 0\n with lang.for_(2):\n  x[v] = 0\n  v += 1",
        "def f(x):\n with lang.if_(x[0] > 9):\n  return\n x[0] = 1",
        "def f(x):\n for k in (0, 1):\n  with lang.if_(x[k] > 9):\n   continue\n  x[k] = 1",
    ],
)
def test_blocks_refuse_pythons_own_effects_without_source(text):
    with pytest.raises(td.KernelError, match="for all threads"):
        launch(without_source(text))


def test_explicit_forms_need_no_source():
    text = """
def doubled(v):
    v *= 2
    return v
def f(x):
    total, t = lang.Var(0, x.dtype), 0
    for _ in range(2):
        with lang.for_(2) as k:
            t = x[k]
            with lang.if_(t > 3):
                total += t
    x[0] = doubled(total) + total
"""
    assert launch(without_source(text)) == [24, 4]


def test_plain_control_flow_says_that_it_needs_source():
    with pytest.raises(TypeError, match=r"source of f\(\) cannot be read"):
        launch(without_source("def f(x):\n if x[0] > 0:\n  x[0] = 0"))


def test_an_edited_file_is_not_taken_for_the_source(tmp_path):
    path = tmp_path / "edited.py"
    text = (
        "import treadle\ndef f(x):\n if x[0] > 0:\n  x[0] = 1\n@treadle.kernel\ndef g(x):\n if x[0] > 0:\n  x[0] = 1\n"
    )
    path.write_text(text)
    spec = importlib.util.spec_from_file_location("edited", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    path.write_text(text.replace("= 1", "= 22"))
    with pytest.raises(TypeError, match="has changed since it was imported"):
        launch(module.f)
    assert launch(module.g) == [1, 4]


def test_a_command_line_is_source_and_a_pickle_carries_its_own():
    text = "def sign(v):\n return 1 if v > 0 else -1\n@td.kernel\ndef f(x):\n if x[1] > 3:\n  x[0] = sign(x[1])\n"
    run = "x = td.asarray([3, 4], device='interpreter')\nf[1](x)\nprint(x.tolist())"
    assert output_of(text + run) == "[1, 4]"
    assert output_of(f"import pickle\nf = pickle.loads({cloudpickle.dumps(defined(text)['f'])})\n{run}") == "[1, 4]"


@pytest.mark.parametrize("jump", ["continue", "break", "return"])
@pytest.mark.parametrize("items", ["x.size", "2"])
def test_a_jump_that_would_skip_a_finally_is_refused(jump, items):
    text = f"def k(x):\n for j in range({items}):\n  try:\n   if x[j] > 0: {jump}\n  finally: x[0] += 1\n"
    with pytest.raises(td.KernelError, match="cannot leave a `try` that has a `finally`"):
        td.kernel(defined(text)["k"]).text(td.zeros(2, td.int32, device="interpreter"))


def test_identity_and_isinstance_follow_python_or_are_refused(capfd):
    @td.kernel
    def probe(x, flag, *, is_wrong=False):
        found = False
        if x[0] > 0:
            found = True
        x[1] = (found is True) + 2 * (flag is not False) + 4 * isinstance(x.size, int) + 8 * (x[0] is None)
        print("{x} is", x[1])
        if is_wrong and x[0] is x[1]:
            x[0] = 0

    x = td.asarray([1, 0], device="interpreter")
    probe[1](x, True)
    assert x.tolist() == [1, 7] and capfd.readouterr().out == "{x} is 7\n"
    with pytest.raises(TypeError, match="write `==`"):
        probe[1](x, True, is_wrong=True)


def test_a_launch_watches_only_the_attributes_that_are_mentioned():
    simulation, traces = types.SimpleNamespace(dt=2, steps=0), itertools.count()

    @td.kernel
    def advance(x):
        x[0] += simulation.dt
        x[1] = next(traces)

    x = td.zeros(2, td.int32, device="interpreter")
    advance[1](x)
    first = x.tolist()
    simulation.steps += 1
    advance[1](x)
    assert x.tolist() == [4, first[1]]
    simulation.dt = 10
    advance[1](x)
    assert x[0] == 14
