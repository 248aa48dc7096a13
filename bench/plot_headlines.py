"""Draws the README's speedups as a bar chart, for report.py."""

import math
import re
from dataclasses import dataclass
from html import escape
from itertools import groupby

WIDTH, MARGIN, LEFT, RIGHT = 840, 28, 400, 790
TOP, HEADING, ROW, BAR = 96, 30, 34, 11

# The card is opaque, since a page's theme need not be the one that the browser reports.
STYLE = """
text { font: 14px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.card { fill: #fff; stroke: #d1d9e0 }
.title { font-size: 19px; font-weight: 600 }
.peer { font-weight: 600 }
.note { font-size: 13px; fill: #59636e }
.figure { font-size: 12px }
.code { font: 13px ui-monospace, Menlo, Consolas, monospace }
.grid { stroke: #e6eaef }
.level { stroke: #59636e }
.device0 { fill: #1b6ca8 }
.device1 { fill: #e8873a }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .card { fill: #0d1117; stroke: #3d444d }
  .note { fill: #9ea7b3 }
  .grid { stroke: #232a33 }
  .level { stroke: #9ea7b3 }
  .device0 { fill: #4c9fe0 }
}
"""


@dataclass
class Row:
    workload: str
    peer: str
    speeds: dict[int, float]  # By the number of each device that was measured.


def superscript(power: re.Match[str]) -> str:
    return power[1].translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def text(x: float, y: float, words: str, kind: str = "label", anchor: str = "start") -> str:
    marked = re.sub(r"\^(\d+)", superscript, escape(words, quote=False))
    marked = re.sub("`(.*?)`", r'<tspan class="code">\1</tspan>', marked)
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{kind}" text-anchor="{anchor}">{marked}</text>'


def bar(x: float, y: float, width: float, device: int) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{BAR}" rx="2" class="device{device}"/>'


class Axis:
    """Logarithmic, so that half as fast and twice as fast have bars of one length."""

    def __init__(self, rows: list[Row]) -> None:
        powers = [0.0, *(math.log2(speed) for row in rows for speed in row.speeds.values())]
        self.powers = range(math.floor(min(powers)), math.ceil(max(powers)) + 1)

    def x_of(self, speed: float) -> float:
        return LEFT + (math.log2(speed) - self.powers[0]) * (RIGHT - LEFT) / (len(self.powers) - 1)

    def grid(self, bottom: float) -> list[str]:
        parts = []
        for speed in (2.0**power for power in self.powers):
            kind, label = ("level", "As fast") if speed == 1 else ("grid", f"{speed:g}×")
            parts.append(f'<path d="M{self.x_of(speed):.1f} {TOP}V{bottom}" class="{kind}"/>')
            parts.append(text(self.x_of(speed), bottom + 18, label, "note", "middle"))
        return parts

    def bars(self, row: Row, top: float) -> list[str]:
        parts = [text(MARGIN + 12, top + BAR + 6, row.workload)]
        for device, speed in row.speeds.items():
            start, end = sorted((self.x_of(1), self.x_of(speed)))
            width, y = max(end - start, 2), top + device * (BAR + 2)
            x, anchor = (start + width + 6, "start") if speed >= 1 else (start - 6, "end")
            parts += [bar(start, y, width, device), text(x, y + BAR - 1, f"{speed:.2f}×", "figure", anchor)]
        return parts


def chart(setting: str, devices: list[str], rows: list[Row]) -> str:
    title = "Treadle's speed, relative to its peers"
    parts = [text(MARGIN, 42, title, "title"), text(MARGIN, 64, f"{setting}. Further right is faster.", "note")]
    for device, name in enumerate(devices):
        x = WIDTH - MARGIN - 84 * (len(devices) - device)
        parts += [bar(x, 31, BAR, device), text(x + BAR + 6, 42, name)]
    axis, y = Axis(rows), TOP - 8
    for peer, group in groupby(rows, lambda row: row.peer):
        parts.append(text(MARGIN, y + 19, "Against " + re.sub("^Best ", "the best ", peer), "peer"))
        y += HEADING
        for row in group:
            parts += axis.bars(row, y)
            y += ROW
    height = y + 40
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>{title}</title>",
        f"<style>{STYLE}</style>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="10" class="card"/>',
    ]
    return "\n".join([*head, *axis.grid(y), *parts, "</svg>\n"])
