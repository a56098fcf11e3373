"""A document on the terminal."""

import re
from collections.abc import Iterator
from io import StringIO
from itertools import pairwise
from textwrap import fill

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from evengraph.report.document import Document, Grid

_WIDTH = 100
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Users' text could hold escape codes, which a terminal would obey and SVG cannot hold."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)


def show(document: Document) -> None:
    console = Console()
    console.width = min(console.width, _WIDTH) if console.is_terminal else _WIDTH
    for part in _parts(document, console.width):
        console.print(part)


def as_text(document: Document) -> str:
    console = Console(
        file=(buffer := StringIO()), width=_WIDTH, force_jupyter=False, color_system=None
    )
    for part in _parts(document, _WIDTH):
        console.print(part)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def _parts(document: Document, width: int) -> Iterator[RenderableType]:
    def paragraph(text: str) -> Text:
        indent = "  " * text.startswith("- ")
        return Text(fill(printable(text), width, subsequent_indent=indent, break_on_hyphens=False))

    yield Text(f"{printable(document.title)}\n", "bold")
    yield from (paragraph(f"- {finding}") for finding in document.findings)
    for section in document.sections:
        blocks = [block for block in section.blocks if isinstance(block, str | Grid)]
        if blocks:
            yield Text(f"\n{printable(section.title)}", "bold")
        for before, block in pairwise(["", *blocks]):
            if isinstance(before, Grid):
                yield ""
            yield _table(block) if isinstance(block, Grid) else paragraph(block)


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, name in enumerate(grid.header):
        table.add_column(Text(printable(name)), justify="right" if at else "left", overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
