"""python -m treadle, and the extension of IPython."""

import builtins
import functools
import os
import sys
from types import ModuleType, TracebackType
from typing import Any

from treadle._script import state
from treadle._script.arrays import adapt_arrays
from treadle._script.boundary import BIND, CallRewriter, ScriptLoader, adapt_pandas, bind, rewrite_own_modules
from treadle._script.callers import note_installed_folders
from treadle._script.kept import settle_all
from treadle._script.modules import module_for, redirect_imports
from treadle._script.report import Report

_USAGE = """usage: python -m treadle [--report] script.py [arguments]

Runs a NumPy and SciPy script on Treadle's arrays. What Treadle lacks runs in the real library.

  --report  at the end, list by line what ran on the device, what did not, and what was copied"""


@functools.cache
def _activate(own_folder: str) -> None:
    note_installed_folders(own_folder)
    adapt_arrays()
    redirect_imports()
    rewrite_own_modules()


def _without_our_frames(traceback: TracebackType | None) -> TracebackType | None:
    entries = []
    while traceback is not None:
        if str(traceback.tb_frame.f_globals.get("__name__")).partition(".")[0] not in ("treadle", "runpy"):
            entries.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(entries):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback


def _hide_our_frames(error: BaseException | None, seen: set[int]) -> None:
    if error is not None and id(error) not in seen:
        seen.add(id(error))
        error.__traceback__ = _without_our_frames(error.__traceback__)
        for linked in error.__cause__, error.__context__:
            _hide_our_frames(linked, seen)


def _run(path: str) -> None:
    """As Python would. An error goes on to the interpreter, which then exits in its usual way."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__file__=path, __cached__=None, __builtins__=builtins, __annotations__={})
    module.__loader__ = loader = ScriptLoader("__main__", path)
    try:
        loader.exec_module(module)
        settle_all()
    except BaseException as error:
        if isinstance(error, SystemExit) and not error.code:
            settle_all()
        _hide_our_frames(error, set())
        hook, traceback = sys.excepthook, error.__traceback__
        sys.excepthook = lambda kind, value, _: hook(kind, value.with_traceback(traceback), traceback)
        raise


def main() -> None:
    arguments = sys.argv[1:]
    reports = arguments[:1] == ["--report"]
    arguments = arguments[reports:]
    if not arguments or arguments[0].startswith("-"):
        is_asked = arguments[:1] in (["-h"], ["--help"])
        print(_USAGE, file=sys.stdout if is_asked else sys.stderr)
        raise SystemExit(0 if is_asked else 2)
    path = os.path.join(os.getcwd(), arguments[0])
    if not os.path.exists(path) or os.path.isdir(path):
        print(f"treadle: there is no file {arguments[0]!r}", file=sys.stderr)
        raise SystemExit(2)
    sys.argv[:] = arguments
    folder = os.path.dirname(os.path.realpath(path))
    # -m has put the working folder where a script's own would be, unless -P or -I said to add neither.
    if not (getattr(sys.flags, "safe_path", False) or sys.flags.isolated):
        sys.path[0] = folder
    _activate(folder)
    report, process = Report() if reports else None, os.getpid()
    state.set_report(report)
    try:
        _run(path)
    finally:
        if report and os.getpid() == process:
            sys.stdout.flush()
            sys.stderr.write(report.text())


def load_into(shell: Any) -> None:
    """Modules that the session has already imported are replaced too."""

    def treadle_report(line: str, cell: str) -> None:
        """Runs the cell, and lists by line what ran on the device, what did not, and what was copied."""
        state.set_report(report := Report())
        try:
            shell.run_cell(cell)
        finally:
            state.set_report(None)
            print(report.text(), end="")

    _activate(os.getcwd())
    shell.push({name: module_for(value) for name, value in shell.user_ns.items() if type(value) is ModuleType})
    shell.push({BIND: bind})
    shell.ast_transformers.append(CallRewriter())
    shell.events.register("post_execute", settle_all)
    if "pandas" in sys.modules:
        adapt_pandas(sys.modules["pandas"])
    shell.register_magic_function(treadle_report, "cell")
