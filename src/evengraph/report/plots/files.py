"""A plot as SVG inside a page, or as a file of its own."""

import re
import warnings
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from matplotlib import style
from matplotlib.figure import Figure

from evengraph.errors import InputError
from evengraph.io.output import AnyPath, staged_file
from evengraph.report.document import Bars, Drawing, Frontier, Intervals, Lines, Matrix, Plot
from evengraph.report.plots.curves import draw_frontier, draw_lines
from evengraph.report.plots.groups import draw_drawing, draw_matrix
from evengraph.report.plots.rows import draw_bars, draw_intervals
from evengraph.report.plots.style import INK, SETTINGS, short
from evengraph.report.terminal import printable

_DRAW: dict[type[Plot], Callable[[Any], Figure]] = {
    Bars: draw_bars,
    Drawing: draw_drawing,
    Frontier: draw_frontier,
    Intervals: draw_intervals,
    Lines: draw_lines,
    Matrix: draw_matrix,
}
_NO_METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "png": {"Software": None},
}


def save_plot(plot: Plot, path: AnyPath, *, force: bool = False) -> None:
    """Writes a `.svg` or `.png` file, with the plot's title and a white ground."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _NO_METADATA:
        raise InputError(f"{path} is to hold a picture. End its name with .svg or .png.")
    with staged_file(path, force=force) as staged:
        staged.write_bytes(_picture(plot, kind, alone=True))


def inline_svg(plot: Plot, prefix: str) -> str:
    """An `<svg>` element whose ids start with `prefix`, and whose ink is the page's text colour."""
    root = ElementTree.fromstring(_picture(plot, "svg", alone=False))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # HTML knows SVG without namespaces
        element[:] = [child for child in element if not child.tag.endswith("}style")]  # page-wide
        element.attrib = dict(_attribute(*item, prefix) for item in element.attrib.items())
        element.tail = None
        if len(element):
            element.text = None
    described = printable(f"{plot.title}. {plot.caption}")
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": described}
    return ElementTree.tostring(root, encoding="unicode")


def _attribute(name: str, value: str, prefix: str) -> tuple[str, str]:
    name = name.rpartition("}")[2]
    if name == "id":
        return name, prefix + value
    if name == "href":
        return name, f"#{prefix}{value[1:]}"
    if name in ("d", "x", "y"):
        return name, " ".join(re.sub(r"(\.\d\d)\d+", r"\1", value).split())
    value = re.sub(r"; font-family: [^;]+", "", value)  # the page's font applies
    return name, value.replace("url(#", f"url(#{prefix}").replace(INK, "currentColor")


def _picture(plot: Plot, kind: str, *, alone: bool) -> bytes:
    """The same bytes every time, whatever the caller's matplotlib settings."""
    with style.context(SETTINGS, after_reset=True), warnings.catch_warnings():
        # Only the layout uses matplotlib's font. A browser draws the text with its own.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = _DRAW[type(plot)](plot)
        if alone:
            figure.text(0.01, 1.02, short(plot.title, 52), weight="bold")
        figure.savefig(
            buffer := BytesIO(),
            format=kind,
            dpi=200,
            metadata=_NO_METADATA[kind],
            transparent=not alone,
            bbox_inches="tight" if alone else None,
        )
    return buffer.getvalue()
