"""The switches that every call consults."""

import numpy

from treadle._script.report import Report

# The settings of errstate under which a float error does more than warn.
_ACTING = frozenset(("raise", "call", "log", "print"))

report: Report | None = None
# How many of the script's calls to a real library are running. The script's code is then a callback.
library_depth = 0
# Whether the script has ever asked for one of those settings.
may_trap_errors = False
# Whether there is neither a report nor such a setting, so that a call may take its short path.
is_plain = True


def set_report(new: Report | None) -> None:
    global report, is_plain
    report, is_plain = new, new is None and not may_trap_errors


def note_error_settings(*settings: object) -> None:
    global may_trap_errors, is_plain
    if any(isinstance(setting, str) and setting in _ACTING for setting in settings):
        may_trap_errors, is_plain = True, False


def traps_errors() -> bool:
    """Whether float errors must be noticed now, which only NumPy can do."""
    return may_trap_errors and not _ACTING.isdisjoint(numpy.geterr().values())
