"""Writes the figures of results.toml into the README and the manual, and draws the README's chart.

A page asks for a table with the lines `<!-- results: NAME -->` and `<!-- end -->`, and all between them is replaced.
Two names are not tables of the file: `headlines` and `machines`.
"""

import argparse
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from plot_headlines import Row, chart

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

CHECKOUT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"(<!-- results: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
NOT_MEASURED = ""

# A Decimal keeps trailing zeros, which are significant digits here.
Cell = str | int | Decimal


def cell_text(cell: Cell) -> str:
    return cell.replace("|", r"\|") if isinstance(cell, str) else f"{cell:,}"


def markdown(columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    head, *body = ("| " + " | ".join(map(cell_text, row)) + " |" for row in [columns, *rows])
    return "\n".join([head, "|---" * len(columns) + "|", *body])


@dataclass
class Machine:
    name: str
    description: str


@dataclass
class Table:
    name: str
    machines: list[str]
    method: str
    commands: list[str]
    columns: list[str]
    rows: list[list[Cell]]
    notes: str = ""

    def __post_init__(self) -> None:
        for row in self.rows:
            if len(row) != len(self.columns):
                sys.exit(f"{self.name}: the row {row[0]!r} has {len(row)} cells for {len(self.columns)} columns")

    def cell(self, label: str, column: str) -> Cell:
        for row in self.rows:
            if row[0] == label and column in self.columns:
                return row[self.columns.index(column)]
        sys.exit(f"{self.name}: a headline quotes the row {label!r} and the column {column!r}, and one is missing")


@dataclass
class Headline:
    label: str
    table: str
    row: str
    peer: str = ""
    unit: str = ""


class Results:
    def __init__(self, path: Path) -> None:
        file = tomllib.loads(path.read_text(encoding="utf-8"), parse_float=Decimal)
        self.machines = {name: Machine(**fields) for name, fields in file["machines"].items()}
        self.tables = {name: Table(name, **fields) for name, fields in file["tables"].items()}
        self.setting: str = file["headlines"]["setting"]
        self.devices: list[str] = file["headlines"]["devices"]
        self.headlines = [Headline(**fields) for fields in file["headlines"]["rows"]]

    def quoted(self, headline: Headline, column: str) -> Cell:
        return self.tables[headline.table].cell(headline.row, column)

    def headline_cell(self, headline: Headline, device: str) -> str:
        columns = [f"{device}, ms", f"{device} speedup"] if headline.peer else [device]
        figures = [cell_text(self.quoted(headline, column)) for column in columns]
        if NOT_MEASURED in figures:
            return "Not measured"
        return f"{figures[0]} ms, **{figures[1]}×**" if headline.peer else f"{figures[0]} {headline.unit}"

    def headline_chart(self) -> str:
        rows = []
        for headline in self.headlines:
            if headline.peer:
                cells = [self.quoted(headline, f"{device} speedup") for device in self.devices]
                speedups = {device: float(cell) for device, cell in enumerate(cells) if cell != NOT_MEASURED}
                rows.append(Row(headline.label, headline.peer, speedups))
        return chart(self.setting, self.devices, rows)

    def block(self, name: str, page: Path) -> str:
        if name == "machines":
            return markdown(["Machine", "Description"], [[m.name, m.description] for m in self.machines.values()])
        if name == "headlines":
            rows = [[h.label, h.peer, *(self.headline_cell(h, d) for d in self.devices)] for h in self.headlines]
            return markdown([self.setting, "Peer", *self.devices], rows)
        if name not in self.tables:
            sys.exit(f"{page} asks for the table {name!r}, which results.toml does not have")
        table = self.tables[name]
        link = Path(os.path.relpath(CHECKOUT / "docs/reference/benchmarks.md", page.parent)).as_posix()
        machines = " and ".join(f"[{self.machines[key].name}]({link}#machines)" for key in table.machines)
        commands = "\n".join(["```sh", *table.commands, "```"]) if table.commands else ""
        method = f"{table.method}\nMeasured on {machines}." if machines else table.method
        parts = [method, commands, markdown(table.columns, table.rows), table.notes]
        return "\n\n".join(part for part in parts if part)


def filled(page: Path, results: Results) -> str:
    text = page.read_text(encoding="utf-8")
    return BLOCK.sub(lambda found: f"{found[1]}\n{results.block(found[2], page)}\n\n{found[3]}", text)


def generated_files(results: Results) -> dict[Path, str]:
    pages = {page: filled(page, results) for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md")]}
    uses = Counter(found[2] for text in pages.values() for found in BLOCK.finditer(text))
    for name in results.tables:
        if uses[name] != 1:
            sys.exit(f"The table {name!r} must be on exactly one page, and is on {uses[name]}")
    return pages | {CHECKOUT / "docs/images/headlines.svg": results.headline_chart()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is stale")
    parser.add_argument("--results", type=Path, default=CHECKOUT / "bench/results.toml")
    options = parser.parse_args()
    files = generated_files(Results(options.results))
    stale = sorted(path for path, text in files.items() if path.read_text(encoding="utf-8") != text)
    if options.check and stale:
        names = ", ".join(path.relative_to(CHECKOUT).as_posix() for path in stale)
        sys.exit(f"Stale: {names}. Edit bench/results.toml rather than the pages, and run python3 bench/report.py")
    for path in stale:
        path.write_text(files[path], encoding="utf-8")


if __name__ == "__main__":
    main()
