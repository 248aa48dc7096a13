"""Draws treadle_race's CSV, from standard input, as an SVG of speed against size."""

import csv
import math
import sys
from collections import defaultdict
from html import escape

WIDTH, HEIGHT = 230, 260
COLOURS = ("#1b6ca8", "#d1601a", "#2e8540", "#6b4fa0")

Curve = list[tuple[int, float]]


def x_of(log2_items: int) -> float:
    return 40 + (log2_items - 10) * (WIDTH - 55) / 20


def y_of(speed: float) -> float:
    return 95 - 36 * math.log2(speed / 2)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def panel(workload: str, curves: dict[str, Curve]) -> list[str]:
    parts = [text(40, 20, workload, 'font-weight="bold"')]
    for speed in (0.25, 0.5, 1, 2, 4):
        stroke = "#000" if speed == 1 else "#ddd"
        parts.append(f'<path d="M40 {y_of(speed):.0f}H{WIDTH - 15}" stroke="{stroke}"/>')
        parts.append(text(34, y_of(speed) + 4, f"{speed:g}", 'text-anchor="end"'))
    for size in (10, 20, 30):
        parts.append(text(x_of(size), HEIGHT - 15, f"2^{size}", 'text-anchor="middle"'))
    for number, (device, curve) in enumerate(curves.items()):
        colour = COLOURS[number % len(COLOURS)]
        points = " ".join(f"{x_of(n):.0f},{y_of(s):.0f}" for n, s in sorted(curve))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}"/>')
        parts.append(text(40 + 55 * number, 38, device, f'fill="{colour}"'))
    return parts


def main() -> None:
    workloads: dict[str, dict[str, Curve]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(sys.stdin):
        point = (int(row["log2_items"]), float(row["speed"]))
        workloads[row["workload"]][row["device"]].append(point)
    size = f'width="{WIDTH * len(workloads)}" height="{HEIGHT}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-size="12">')
    print(f'<rect {size} fill="#fff"/>')
    for number, (workload, curves) in enumerate(workloads.items()):
        print(f'<g transform="translate({number * WIDTH})" font-family="sans-serif">')
        print(*panel(workload, curves), "</g>", sep="\n")
    print("</svg>")


if __name__ == "__main__":
    main()
