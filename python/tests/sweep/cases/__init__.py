"""The sweep's cases, in a module for each family of functions."""

import importlib
import pkgutil


def by_family():
    return {
        module.name: importlib.import_module(f"{__name__}.{module.name}").CASES
        for module in pkgutil.iter_modules(__path__)
    }
