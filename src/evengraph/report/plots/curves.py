"""Plots on two numeric axes: curves, and the frontier of utility against a gap."""

from dataclasses import astuple
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter
from matplotlib.transforms import Bbox

from evengraph.graph.arrays import Floats
from evengraph.report.document import Frontier, Lines, Point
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

_LEAST_RANGE = 0.02  # of utility, so that a trifling cost does not look like a cliff
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))
_DISTANCES = (9, 20, 34, 50)  # points from a mark to its label; all but the first get a thread


def draw_lines(plot: Lines) -> Figure:
    figure, axes = _plane(2.4, plot.x_axis, plot.y_axis)
    entries = []
    for at, (name, (x, y)) in enumerate(plot.series.items()):
        own = look(at)
        (line,) = axes.plot(
            x,
            y,
            color=own.colour,
            linestyle=own.dashes,
            linewidth=2,
            marker=own.marker if np.size(x) == 1 or len(plot.series) > 4 else "",
            markevery=max(np.size(x) // 8, 1),
            drawstyle="steps-post" if plot.steps else "default",
        )
        entries.append((line, name))
    for axis, log, set_scale in (
        (axes.xaxis, plot.log_x, axes.set_xscale),
        (axes.yaxis, plot.log_y, axes.set_yscale),
    ):
        if log:
            set_scale("log")
            axis.set_minor_formatter(NullFormatter())
        if axis.get_converter() is None:  # dates label themselves
            axis.set_major_formatter("{x:z,.10g}")
            if not log:
                axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if plot.shares:
        as_percent(axes.yaxis)
    if len(entries) > 1:
        add_legend(figure, entries)
    return figure


def draw_frontier(plot: Frontier) -> Figure:
    height = 3.2 if len(plot.series) + len(plot.controls) < 8 else 4.4
    figure, axes = _plane(height, f"{plot.gap_axis}, points", plot.utility_axis)
    labels: list[tuple[str, Floats]] = []
    taken = [np.empty((0, 2))]

    def add(name: str, points: list[Point], **style: Any) -> None:
        table = np.array([astuple(point) for point in points], float).reshape(-1, 4)
        table = table[np.isfinite(table[:, :2]).all(axis=1)]
        if not len(table):
            return
        (gap, utility), (across, up) = table.T[:2], np.nan_to_num(table.T[2:])
        faint: dict[str, Any] = {"color": style["color"], "alpha": 0.45, "linewidth": 1}
        axes.hlines(utility, (gap - across).clip(0), gap + across, **faint)
        axes.vlines(gap, utility - up, utility + up, **faint)
        axes.plot(gap, utility, clip_on=False, **style)
        labels.append((short(name, 26), table[-1, :2]))
        taken.extend([table[:, :2], np.linspace(table[:-1, :2], table[1:, :2], 8).reshape(-1, 2)])

    if plot.chosen is not None:
        ring = {"markersize": 14, "markerfacecolor": "none", "markeredgewidth": 1.6}
        add("chosen", [plot.chosen], color=INK, marker="o", zorder=3, **ring)
    for at, (name, points) in enumerate(plot.series.items()):
        own = look(at)
        add(name, list(points), color=own.colour, marker=own.marker, linestyle=own.dashes)
    for name, point in plot.controls.items():
        add(name, [point], color=GREY, marker="x", markeredgewidth=2)
    axes.margins(0.1, 0.15)
    low, high = axes.get_ylim()
    spare = max(_LEAST_RANGE - (high - low), 0) / 2
    axes.set_ylim(low - spare, high + spare)
    if plot.bound is not None:
        axes.axvline(plot.bound, color=INK, linestyle=":", linewidth=1.2)
        where = axes.get_xaxis_transform()
        axes.text(plot.bound, 1.02, "bound", transform=where, ha="center", fontsize=9)
    widest = max(axes.get_xlim()[1], 1.1 * (plot.bound or 0), 0.001)
    axes.set_xlim(-0.03 * widest, widest)
    as_percent(axes.xaxis, "")
    as_percent(axes.yaxis)
    _label_directly(figure, axes, labels, np.vstack(taken))
    return figure


def _plane(height: float, x_axis: str, y_axis: str) -> tuple[Figure, Axes]:
    figure, axes = canvas(height)
    axes.set(xlabel=axis_name(x_axis), ylabel=short(y_axis, int(10 * height)))
    axes.grid()
    return figure, axes


def _label_directly(
    figure: Figure, axes: Axes, labels: list[tuple[str, Floats]], taken: Floats
) -> None:
    """Puts each name by its point, in the nearest place that covers no mark or other name."""
    figure.draw_without_rendering()
    marks, frame, scale = axes.transData.transform(taken), axes.bbox, figure.dpi / 72
    boxes: list[Bbox] = []

    def cover(box: Bbox) -> int:
        outside = not (frame.contains(*box.min) and frame.contains(*box.max))
        covered = box.padded(3 * scale).count_contains(marks)
        return 50 * outside + 20 * box.count_overlaps(boxes) + covered

    for name, point in labels:
        text = axes.text(0, 0, name, fontsize=9, ha="center", va="center", in_layout=False)
        half, anchor = np.array(text.get_window_extent().size) / 2, axes.transData.transform(point)
        choices = []
        for distance, side in product(_DISTANCES, np.array(_SIDES)):
            near = anchor + side * distance * scale / np.hypot(*side)
            centre = near + side * half
            choices.append((Bbox([centre - half, centre + half]), centre, near, distance))
        box, centre, near, distance = min(choices, key=lambda choice: cover(choice[0]))
        boxes.append(box)
        back = axes.transData.inverted().transform
        text.set_position(tuple(back(centre)))
        if distance > _DISTANCES[0]:
            thread = np.array([point, back(near)]).T
            axes.plot(*thread, color=GREY, linewidth=0.6, zorder=1, scalex=False, scaley=False)
