"""Counts, for each line of the script, what ran where and what was copied."""

import linecache
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from treadle._core import call_any
from treadle._evaluation import counters
from treadle._script.callers import script_frame


@dataclass
class _Line:
    in_treadle: int = 0
    in_library: Counter[str] = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)
    """The growth of Treadle's counters, and the bytes that were uploaded."""
    kernels: Counter[str] = field(default_factory=Counter)
    """By device."""

    def cells(self) -> list[str]:
        library = [name if count == 1 else f"{name} x{count}" for name, count in self.in_library.items()]
        if self.totals["fallbacks"]:
            library.append(f"Treadle's fallbacks x{self.totals['fallbacks']}")
        kernels = ", ".join(f"{count} on {device}" for device, count in self.kernels.most_common())
        sizes = (_size_text(self.totals[name]) for name in ("uploaded_bytes", "readback_bytes"))
        return [str(self.in_treadle or ""), kernels, *sizes, ", ".join(library)]


def _size_text(size: float) -> str:
    for unit in "B", "kB", "MB":
        if size < 999.5:
            return f"{size:.3g} {unit}" if size else ""
        size /= 1000
    return f"{size:.1f} GB"


def _kernels_so_far() -> Counter[str]:
    return Counter(dict(call_any("launches_by_device")))


class Report:
    """Work is lazy, so a kernel counts for the line that started it, which may be later than the line that recorded it."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, int], _Line] = defaultdict(_Line)
        self._counters, self._kernels = counters(), _kernels_so_far()

    def _line(self) -> _Line:
        """The running one, which is charged with all that has happened since the last note."""
        frame = script_frame()
        line = self._lines[(frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)]
        before, self._counters = self._counters, counters()
        kernels_before, self._kernels = self._kernels, _kernels_so_far()
        line.kernels += self._kernels - kernels_before
        for name in "readback_bytes", "fallbacks":
            line.totals[name] += self._counters[name] - before[name]
        return line

    def note_treadle_call(self) -> None:
        self._line().in_treadle += 1

    def note_library_call(self, name: str) -> None:
        line = self._line()
        line.in_library[name] += 1
        # It has been counted as a fallback too.
        line.totals["fallbacks"] -= 1

    def note_upload(self, size: int) -> None:
        self._line().totals["uploaded_bytes"] += size

    def note_readback(self) -> None:
        self._line()

    def text(self) -> str:
        rows = [["Line", "Calls", "Kernels", "Uploaded", "Read back", "Not on the device", "Source"]]
        total = _Line()
        for (file, number), line in sorted(self._lines.items()):
            place = f"{os.path.basename(file)}:{number}" if file else "(library)"
            rows.append([place, *line.cells(), linecache.getline(file, number).strip()[:60]])
            total.in_treadle += line.in_treadle
            total.totals += line.totals
            total.kernels += line.kernels
        elsewhere = sum(line.in_library.total() + line.totals["fallbacks"] for line in self._lines.values())
        rows.append(["Total", *total.cells()[:-1], str(elsewhere), ""])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
