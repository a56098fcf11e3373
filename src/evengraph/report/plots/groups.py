"""Plots of who is linked to whom: the matrix against chance, and a drawing of nodes."""

import networkx as nx
import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from evengraph.graph.arrays import Floats, Ints
from evengraph.report.document import Drawing, Matrix
from evengraph.report.figures import percent
from evengraph.report.plots.style import GREY, add_legend, axis_name, canvas, look, short

_MOST_CELLS = 8  # a side
_MOST_MARKED = 6  # groups with a mark of their own
_FULL_SHADE = 0.4  # this far from chance, so that a slight excess looks slight


def draw_matrix(plot: Matrix) -> Figure:
    size = min(len(plot.names), _MOST_CELLS)
    roomy = size <= 3
    figure, axes = canvas(0.8 + 0.75 * size if roomy else 1.7 + 0.3 * size)
    more, less = look(1).colour, look(0).colour
    for row, column in np.ndindex(size, size):
        found, chance = float(plot.found[row, column]), float(plot.chance[row, column])
        if not np.isfinite(found - chance):
            continue
        shade = 0.06 + 0.5 * min(abs(found - chance) / _FULL_SHADE, 1)
        colour = to_rgba(more if found > chance else less, shade)
        axes.add_patch(Rectangle((column - 0.48, row - 0.48), 0.96, 0.96, facecolor=colour))
        arrow = {1: "▲", -1: "▼", 0: ""}[int(np.sign(round(100 * found) - round(100 * chance)))]
        words = [(0.0, f"{arrow}{percent(found, 0)}", 9 if size <= 5 else 7)]
        if roomy:
            words = [(-0.12, words[0][1], 14), (0.22, f"chance {percent(chance, 0)}", 9)]
        for drop, word, points in words:
            axes.text(column, row + drop, word, ha="center", va="center", fontsize=points)
    names = [short(name, 14) for name in plot.names[:size]]
    axes.set_yticks(range(size), names)
    if roomy:
        axes.set_xticks(range(size), [short(name, 32 // size) for name in plot.names])
    else:
        axes.set_xticks(range(size), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set(xlim=(-0.5, size - 0.5), ylim=(size - 0.5, -0.5))
    axes.set(xlabel=axis_name(plot.column_axis), ylabel=short(plot.row_axis))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if size < len(plot.names):
        axes.set_title(f"{size} of {len(plot.names):,}: the first", fontsize=9, loc="left")
    keys = (more, "▲ above chance"), (less, "▼ below chance")
    add_legend(figure, [(Patch(facecolor=to_rgba(colour, 0.5)), name) for colour, name in keys])
    return figure


def draw_drawing(plot: Drawing) -> Figure:
    figure, axes = canvas(3.2)
    axes.set_axis_off()
    places = _layout(len(plot.groups), plot.pairs)
    # One path, broken by NaN, is far smaller in SVG than a path for each edge.
    ends = np.concatenate([places[plot.pairs], np.full((len(plot.pairs), 1, 2), np.nan)], axis=1)
    axes.plot(*ends.reshape(-1, 2).T, color=GREY, linewidth=0.5, alpha=0.6)
    sizes = np.bincount(plot.groups[plot.groups >= 0], minlength=len(plot.names))
    marked = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_MARKED])
    entries = []
    for at, code in enumerate(marked.tolist()):
        if sizes[code]:
            own, points = look(at), places[plot.groups == code].T
            fill = "none" if at % 2 else own.colour
            (mark,) = axes.plot(*points, own.marker, color=own.colour, mfc=fill, markersize=5.5)
            entries.append((mark, plot.names[code]))
    if (rest := ~np.isin(plot.groups, marked)).any():
        (mark,) = axes.plot(*places[rest].T, ".", color=GREY)
        entries.append((mark, "other groups" if (plot.groups[rest] >= 0).any() else "unknown"))
    axes.margins(0.03)
    if entries:
        add_legend(figure, entries)
    return figure


def _layout(size: int, pairs: Ints) -> Floats:
    """Distances on the page follow those in the graph, and separate pieces lie side by side."""
    network = nx.empty_graph(size)
    network.add_edges_from(pairs.tolist())
    steps = dict(nx.shortest_path_length(network))
    apart = 1 + max((max(row.values()) for row in steps.values()), default=0)
    distances = {node: dict.fromkeys(network, apart) | row for node, row in steps.items()}
    layout = nx.kamada_kawai_layout(network, distances)
    return np.array([layout[node] for node in network]).reshape(-1, 2)
