"""Single columns that give away the group (proxies) or the label (leaks)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.features import kind_of, numbers_in
from evengraph.graph.graph import Graph
from evengraph.graph.spelling import levels

PROXY_STRENGTH = 0.3
LEAK_STRENGTH = 0.9

_BINS = 64
_SMALL = 10  # any column seems to single out a class of fewer nodes
_BEYOND_CHANCE = 2.3  # standard errors: about one column in a thousand passes by luck


@dataclass(frozen=True)
class Telltale:
    """`strength` is the hit rate less the false-alarm rate of the best rule on this one column."""

    column: str
    strength: float
    reveals: str  # the group or class that the rule picks out


def find_proxies(graph: Graph) -> list[Telltale]:
    return _telltales(graph, graph.groups.codes, graph.groups.names, PROXY_STRENGTH, exact=True)


def find_leaks(graph: Graph) -> list[Telltale]:
    labels = graph.labels
    if labels is None:
        return []
    codes = np.where(labels.known, labels.outcomes(labels.codes), -1)
    names = tuple(str(labels.classes[code]) for code in labels.measured)
    return _telltales(graph, codes, names * 2 if len(names) == 1 else names, LEAK_STRENGTH)


def _telltales(
    graph: Graph, target: Ints, names: tuple[str, ...], least: float, *, exact: bool = False
) -> list[Telltale]:
    """With `exact`, a rule without any error counts even where luck could explain it."""
    known = target >= 0
    target = target[known]
    sizes = np.bincount(target, minlength=len(names))
    tested = np.flatnonzero(
        (sizes >= min(_SMALL, int(sizes.max(initial=1)))) & (sizes < len(target))
    )
    if not len(tested):
        return []
    inside, outside = sizes[tested], len(target) - sizes[tested]
    error = np.sqrt(1 / inside + 1 / outside)
    nodes, found = graph.nodes[graph.feature_columns][known], []
    for name, column in nodes.items():
        bins, ordered = _binned(column)
        flat = np.bincount(bins * len(names) + target, minlength=(bins.max() + 1) * len(names))
        cells = flat.reshape(-1, len(names))
        totals, counts = cells.sum(axis=1, keepdims=True), cells[:, tested]
        excess = counts / inside - (totals - counts) / outside
        strength = _best_range(excess) if ordered else np.abs(excess).sum(axis=0) / 2
        luck = 0 if ordered else np.sqrt(totals / len(target) / (2 * np.pi)).sum()
        sure = (strength > (luck + _BEYOND_CHANCE) * error) | (exact & (strength > 1 - 1e-9))
        best = (strength * sure).argmax()
        if sure[best] and strength[best] >= least:
            found.append(Telltale(name, round(float(strength[best]), 9), names[tested[best]]))
    return sorted(found, key=lambda one: -one.strength)


def _binned(column: pd.Series) -> tuple[Ints, bool]:
    """Each cell's bin, and whether the bins have an order. Bin 0 is for blanks."""
    kind = kind_of(column)
    if kind == "category":
        codes = levels(column).codes + 1
        # A value of one node would give itself away, so all such share a bin.
        return np.where(
            (np.bincount(codes)[codes] > 1) | (codes == 0), codes, codes.max() + 1
        ), False
    values = numbers_in(column, kind)
    blank = np.isnan(values)
    ordered = np.sort(values[~blank])
    edges = ordered[np.flatnonzero(np.diff(ordered))]
    if len(edges) > _BINS:
        edges = np.unique(ordered[np.arange(_BINS) * len(ordered) // _BINS])
    return np.where(blank, 0, 1 + np.searchsorted(edges, values)), True


def _best_range(excess: Floats) -> Floats:
    """The largest sum, of either sign, over a run of bins, with or without the blanks."""
    running = np.vstack([np.zeros_like(excess[:1]), excess[1:].cumsum(axis=0)])
    rise = (running - np.minimum.accumulate(running)).max(axis=0) + excess[0].clip(min=0)
    fall = (np.maximum.accumulate(running) - running).max(axis=0) - excess[0].clip(max=0)
    return np.maximum(rise, fall)
