"""The plots that several results share, each with the words that explain it."""

from collections import deque
from collections.abc import Mapping

import numpy as np

from evengraph.decide.fitting import Batch, Solution, fit_rule
from evengraph.graph.arrays import Ints
from evengraph.graph.edges import pairs_of
from evengraph.graph.graph import Graph
from evengraph.measure.counts import share
from evengraph.measure.criteria import CRITERIA, GAP_WORDS, Rate
from evengraph.measure.decisions import ClassMeasures, DecisionMeasures
from evengraph.measure.gaps import Estimate, proportion
from evengraph.measure.structure import Structure
from evengraph.progress import track
from evengraph.report.document import Drawing, Frontier, Intervals, Matrix, Point
from evengraph.report.figures import counted, percent, points

INTERVALS = "Lines are 95% intervals."

_WHO: dict[Rate, str] = {
    "selection": "Who gets '{}'",
    "true_positive": "Who gets '{}' when they merit it",
    "false_positive": "Who gets '{}' without meriting it",
}
_AMONG: dict[Rate, str] = {
    "selection": "Of all {noun}s with a decision",
    "true_positive": "Of the {noun}s whose true outcome is '{value}'",
    "false_positive": "Of the {noun}s whose true outcome is not '{value}'",
}
_BOUNDS = np.array([0.02, 0.2, 0.4, 0.6, 0.8])  # as shares of the gap with no rule
_DRAWN_NODES, _DRAWN_EDGES = 120, 300
_STARTS, _FOLLOWED = 4, 3  # nodes that a sample grows from, and neighbours taken from each node


def estimates(measured: ClassMeasures, rate: Rate) -> list[Estimate]:
    return list(map(proportion, *measured.counts.fraction(rate), strict=True))


def rates(
    columns: Mapping[str, DecisionMeasures], rate: Rate, noun: str = "node"
) -> list[Intervals]:
    """One rate by group, for sets of decisions on the same rows. Empty if no group has the rate."""
    first = next(iter(columns.values()))
    worst = first.worst(rate)
    if np.isnan(worst.counts.rates(rate)).all():
        return []
    at = first.classes.index(worst)
    series = {name: estimates(one.classes[at], rate) for name, one in columns.items()}
    among = _AMONG[rate].format(noun=noun, value=worst.value)
    gap = worst.gaps[rate]
    size = f"{points(gap.value)} points" if gap.defined else "undefined"
    whose = f"For {next(iter(columns)).lower()}, the" if len(columns) > 1 else "The"
    caption = f"{among}. {whose} {GAP_WORDS[rate]} is {size}. {INTERVALS}"
    title, axis = _WHO[rate].format(worst.value), f"Share decided '{worst.value}'"
    return [Intervals(title, caption, axis, first.groups, series)]


def mixing(graph: Graph, structure: Structure) -> list[Matrix]:
    """Where each group's edges lead, beside chance. Empty if no edge joins known groups."""
    ends = structure.mixing + np.diag(structure.mixing.diagonal())
    if not ends.any():
        return []
    totals = ends.sum(axis=1)
    order = np.argsort(-totals, kind="stable") if len(totals) > 2 else np.arange(2)
    caption = (
        f"{percent(structure.intra_share, 0)} of links stay inside a group. Chance is what links "
        "drawn at random would give, with each node keeping its number of links."
    )
    matrix = Matrix(
        "Who is linked to whom",
        caption,
        [graph.groups.names[code] for code in order],
        share(ends, totals[:, None])[np.ix_(order, order)],
        np.tile(totals[order] / totals.sum(), (len(totals), 1)),
        "Links from",
        "Share that leads to",
    )
    return [matrix]


def rule_frontier(
    batch: Batch, criterion: str, bound: float, chosen: Solution, noun: str = "node"
) -> Frontier:
    """Refits the rule at several bounds, which is slow: call it inside a `Later`."""

    def point(solution: Solution) -> Point:
        return Point(max(solution.gaps.values()), solution.accuracy)

    unbounded = fit_rule(batch, criterion, 1.0)
    assert unbounded is not None  # no gap is above 1
    free = point(unbounded)
    found = {
        point(solution)
        for limit in track(list(free.gap * _BOUNDS), "Other bounds")
        if (solution := fit_rule(batch, criterion, limit))
    }
    gaps = " and the ".join(GAP_WORDS[rate] for rate in CRITERIA[criterion])
    several = len(CRITERIA[criterion]) > 1
    caption = (
        f"Each dot is the best rule found for one bound on the {gaps}. These are the model's own "
        f"estimates, on the {counted(len(batch.ids), noun)} that the rule was fitted on. Deciding "
        f"the same for all would reach {percent(batch.constant_accuracy)}."
    )
    return Frontier(
        "What a smaller gap costs",
        caption,
        {"no rule": sorted({*found, point(chosen), free}, key=lambda one: (one == free, one.gap))},
        chosen=point(chosen),
        bound=bound,
        gap_axis="Larger gap" if several else gaps.capitalize(),
        utility_axis="Expected accuracy",
    )


def drawing(graph: Graph, title: str = "A sample of the network") -> list[Drawing]:
    """Some nodes and the edges among them. Empty if the graph has no edges."""
    if not graph.edge_count:
        return []
    rng = np.random.default_rng(0)
    rows, followed = _grown_sample(graph, rng)
    among = rng.permutation(pairs_of(graph.adjacency[rows][:, rows]))
    pairs = np.unique(np.vstack([followed, among[:_DRAWN_EDGES]]), axis=0)
    if len(among) > _DRAWN_EDGES:
        shown = f"{len(pairs):,} of the {len(among):,} links among them"
    else:
        shown = f"the {counted(len(pairs), 'link')} among them"
    caption = (
        f"{len(rows):,} of {len(graph):,} nodes, found by following links from a few in the "
        f"largest groups, and {shown}. It illustrates, and measures nothing."
    )
    return [Drawing(title, caption, graph.groups.names, graph.groups.codes[rows], pairs)]


def _grown_sample(graph: Graph, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Rows, and the edges that led to them. Nodes drawn at random would hardly be linked."""
    linked = rng.permutation(np.flatnonzero(graph.degrees))
    largest = np.argsort(-graph.groups.sizes, kind="stable")[:_STARTS]
    each = _STARTS // max(len(largest), 1)
    starts = [row for code in largest for row in linked[graph.groups.codes[linked] == code][:each]]
    place = {row: at for at, row in enumerate(starts)}
    waiting, followed = deque(starts), []
    spare = (row for row in linked if row not in place)
    while len(place) < min(_DRAWN_NODES, len(linked)):
        row = waiting.popleft() if waiting else next(spare)
        place.setdefault(row, len(place))
        neighbours = graph.adjacency.indices[slice(*graph.adjacency.indptr[row : row + 2])]
        for other in rng.choice(neighbours, min(_FOLLOWED, len(neighbours)), replace=False):
            if other not in place:
                followed.append((place[row], len(place)))
                place[other] = len(place)
                waiting.append(other)
    return np.array(list(place)), np.array(followed, int).reshape(-1, 2)
