"""The look that all plots share. Series differ in shape as well as colour, for print."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from rich.cells import cell_len

from evengraph.report.terminal import printable

WIDTH = 4.8  # inches; at this size the text is legible on a phone without zooming
INK = "#1b1f24"  # a page replaces it with its own text colour
GREY = "#8a9099"

SETTINGS: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "date.converter": "concise",
    "figure.constrained_layout.use": True,
    "grid.alpha": 0.25,
    "grid.color": GREY,
    "hatch.linewidth": 0.7,
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "svg.fonttype": "none",  # text stays text, and the browser finds a font for any script
    "svg.hashsalt": "evengraph",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}

# Mid tones, which show on white and on black, and stay apart under colour blindness.
_COLOURS = ("#2f7fc1", "#e0822b", "#1a9e77", "#c86fa5", "#8a7bd8", "#a8902a", "#56b4e9")
_MARKERS = "o^sDvPX<>p"
_DASHES = ("-", "--", ":", "-.")
_HATCHES = ("", "/////", "xxxx", "|||", "---", "\\\\\\")  # dots would take 300 kB of SVG
_LEGEND_CELLS = 54


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    dashes: Any
    hatch: str


def look(series: int) -> Look:
    return Look(*(kind[series % len(kind)] for kind in (_COLOURS, _MARKERS, _DASHES, _HATCHES)))


def short(name: str, cells: int = 22) -> str:
    """A long name loses its middle, since names often differ only at one end."""
    name = printable(name)
    widths = _widths(name)
    if sum(widths) <= cells:
        return name
    start, end = (bisect(list(accumulate(run)), cells / 2 - 1) for run in (widths, widths[::-1]))
    return f"{name[:start]}…{name[len(name) - end :]}"


def _widths(text: str) -> list[float]:
    """Roughly, in lower-case letters."""
    return [1.7 if one in "MWmw" else 1.25 if one.isupper() else cell_len(one) for one in text]


def axis_name(name: str) -> str:
    return short(name, 44)


def canvas(height: float) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height))
    return figure, figure.add_subplot()


def as_percent(axis: Axis, sign: str = "%") -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 6):zg}{sign}")


def add_legend(figure: Figure, entries: Sequence[tuple[Artist | Any, str]]) -> None:
    """Above the plot, in as many columns as fit. The figure grows to hold it."""
    names = [short(name, 40) for _, name in entries]
    widths = [ceil(sum(_widths(name))) + 6 for name in names]
    columns = len(names) if sum(widths) <= _LEGEND_CELLS else _LEGEND_CELLS // max(widths)
    figure.legend([mark for mark, _ in entries], names, loc="outside upper left", ncols=columns)
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.22 * ceil(len(names) / columns))
