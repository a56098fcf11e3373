"""Plots with a row for each name: intervals and bars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evengraph.graph.arrays import Floats, Ints
from evengraph.report.document import Bars, Intervals
from evengraph.report.figures import UNDEFINED, number, percent, points
from evengraph.report.plots.style import (
    GREY,
    INK,
    add_legend,
    as_percent,
    axis_name,
    canvas,
    look,
    short,
)

MOST_ROWS = 20


def draw_intervals(plot: Intervals) -> Figure:
    estimates = np.array(
        [[(one.value, one.low, one.high) for one in row] for row in plot.series.values()], float
    )
    kept = _extremes(estimates[0, :, 0])
    figure, axes, places = _rows(plot, kept, len(estimates), "the highest and the lowest")
    marks = []
    for at, (value, low, high) in enumerate(estimates[:, kept].transpose(0, 2, 1)):
        own = look(at)
        axes.hlines(places[at], low, high, own.colour, linewidth=2)
        marks += axes.plot(value, places[at], own.marker, color=own.colour, markersize=7)
        _write_values(axes, places[at], list(map(points if plot.gaps else percent, value)))
    # From zero, so that a small gap looks small; and mostly to 100%, so that plots compare.
    highest = np.nanmax(estimates, initial=0.01)
    axes.set_xlim(0, 1.02 if highest > 0.5 else 1.1 * highest)
    as_percent(axes.xaxis, "" if plot.gaps else "%")
    if len(marks) > 1:
        add_legend(figure, list(zip(marks, plot.series, strict=True)))
    return figure


def draw_bars(plot: Bars) -> Figure:
    kept = np.arange(len(plot.names))[:MOST_ROWS]
    values = np.array([np.asarray(row, float)[kept] for row in plot.series.values()])
    stacked = plot.total is not None
    figure, axes, places = _rows(plot, kept, 1 if stacked else len(values), "the first")
    word = percent if plot.shares else number
    entries: list[tuple[Any, str]] = []
    for at, (name, row) in enumerate(zip(plot.series, np.nan_to_num(values), strict=True)):
        own, before = look(at), np.nan_to_num(values[: at * stacked])
        bars = axes.barh(
            places[0 if stacked else at],
            row,
            0.68 / len(places),
            left=np.where(row < 0, before.clip(max=0).sum(axis=0), before.clip(0).sum(axis=0)),
            facecolor="none" if own.hatch else own.colour,
            edgecolor=own.colour,
            hatch=own.hatch,
            linewidth=0.8,
        )
        entries.append((bars, name))
    written = np.nansum(values, axis=0, keepdims=True) if stacked else values
    for place, row in zip(places, written, strict=True):
        _write_values(axes, place, list(map(word, row)))
    if plot.total is not None:
        (mark,) = axes.plot(written[0], places[0], "D", color=INK, markersize=5)
        entries.append((mark, plot.total))
        axes.use_sticky_edges = False
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_xlim(right=plot.most)
    axes.locator_params("x", nbins=5)
    if plot.shares:
        as_percent(axes.xaxis)
    if len(entries) > 1:
        add_legend(figure, entries)
    return figure


def _extremes(values: Floats) -> Ints:
    """All rows if they fit, and otherwise those that make the gap."""
    if len(values) <= MOST_ROWS:
        return np.arange(len(values))
    order = np.argsort(-values, kind="stable")[: max(np.isfinite(values).sum(), MOST_ROWS)]
    return np.concatenate([order[: MOST_ROWS // 2], order[-MOST_ROWS // 2 :]])


def _rows(
    plot: Intervals | Bars, kept: Ints, marks: int, which: str
) -> tuple[Figure, Axes, Floats]:
    """Named rows, and the height of each mark in each."""
    figure, axes = canvas(0.65 + len(kept) * (0.12 + 0.18 * marks))
    rows = np.arange(len(kept))
    axes.set_yticks(rows, [short(plot.names[at], 20) for at in kept])
    axes.set_ylim(max(len(kept), 1) - 0.5, -0.5)
    axes.set_yticks(rows[1:] - 0.5, minor=True)
    axes.tick_params("y", which="both", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    axes.grid(marks > 1, which="minor", axis="y")
    axes.set_xlabel(axis_name(plot.axis))
    if len(kept) < len(plot.names):
        axes.set_title(f"{len(kept)} of {len(plot.names):,}: {which}", fontsize=9, loc="left")
    offsets = (np.arange(marks) - (marks - 1) / 2) * 0.8 / marks
    return figure, axes, rows + offsets[:, None]


def _write_values(axes: Axes, places: Floats, words: Sequence[str]) -> None:
    for place, word in zip(places, words, strict=True):
        where = axes.get_yaxis_transform()
        axes.text(1.02, place, "none" if word == UNDEFINED else word, transform=where, va="center")
