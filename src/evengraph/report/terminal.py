"""A document on the terminal."""

import re
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evengraph.report.document import Document, Grid

_WIDTH = 100


def printable(text: str) -> str:
    """Users' text could hold escape codes, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def show(document: Document, console: Console | None = None) -> None:
    console = console or Console()
    if not console.is_terminal or console.width > _WIDTH:
        console.width = _WIDTH
    console.print(Text(printable(document.title), "bold"))
    findings = Table.grid(padding=(0, 1))
    for finding in document.findings:
        findings.add_row("-", Text(printable(finding)))
    console.print()
    console.print(findings)
    for section in document.sections:
        console.print()
        console.print(Text(printable(section.title), "bold underline"))
        for block in section.blocks:
            console.print(_table(block) if isinstance(block, Grid) else Text(printable(block)))


def as_text(document: Document) -> str:
    buffer = StringIO()
    show(document, Console(file=buffer, force_terminal=False, force_jupyter=False))
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, name in enumerate(grid.header):
        table.add_column(Text(printable(name)), justify="right" if at else "left", overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
