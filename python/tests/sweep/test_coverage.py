"""A public array function, or a keyword of one, cannot be added without a case in the sweep."""

import ast
import functools
import inspect

import treadle as td
from sweep import cases

NAMESPACES = [td, td.fft, td.linalg, td.ndimage, td.primitives, td.random, td.signal, td.signal.windows, td.special]
# These control devices, describe dtypes, exchange arrays and trace functions. None computes items.
OTHER_MODULES = ("_compile", "_dlpack", "_evaluation", "_files", "_inspection", "_vendor", "lang")


def public_functions():
    """Each function once, under one of its names."""
    found = {}
    for namespace in [*NAMESPACES, td.random.Generator]:
        for name in getattr(namespace, "__all__", dir(namespace)):
            function = getattr(namespace, name)
            if (
                inspect.isfunction(function)
                and name[0] != "_"
                and function.__module__.startswith("treadle.")
                and function.__module__.split(".")[1] not in OTHER_MODULES
            ):
                found.setdefault(function, f"{namespace.__name__}.{name}")
    return found


def called(call):
    """The function of Treadle that a call names, if any, and how many arguments it gets by position."""
    root, *path = ast.unparse(call.func).split(".")
    namespace = {"xp": td, "sp": td, "rng": td.random.Generator}.get(root)
    function = functools.reduce(lambda within, name: getattr(within, name, None), path, namespace)
    return function, len(call.args) + (root == "rng")


def exercised_parameters():
    exercised = {}
    for case in (case for listed in cases.by_family().values() for case in listed):
        for call in (node for node in ast.walk(ast.parse(case.expression)) if isinstance(node, ast.Call)):
            function, count = called(call)
            if inspect.isfunction(function):
                parameters = inspect.signature(function).parameters.values()
                by_position = [own.name for own in parameters if own.kind < own.VAR_POSITIONAL][:count]
                exercised.setdefault(function, set()).update(by_position, (keyword.arg for keyword in call.keywords))
    return exercised


def test_every_public_array_function_has_a_case():
    functions, exercised = public_functions(), exercised_parameters()
    assert {td.sum, td.linalg.inv, td.signal.lfilter, td.random.Generator.uniform} <= functions.keys()
    missing = [name for function, name in functions.items() if function not in exercised]
    assert not missing, " ".join(missing)


def test_every_keyword_is_given_by_some_case():
    exercised = exercised_parameters()
    missing = [
        f"{name}({parameter.name}=)"
        for function, name in public_functions().items()
        for parameter in inspect.signature(function).parameters.values()
        if parameter.default is not parameter.empty and parameter.name not in exercised.get(function, ())
    ]
    assert not missing, " ".join(missing)
