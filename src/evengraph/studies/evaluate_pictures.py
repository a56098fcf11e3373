"""An evaluation's pictures: real against synthetic."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from evengraph.generate.values import CROWD
from evengraph.graph.arrays import Floats
from evengraph.graph.features import kind_of, numbers_in
from evengraph.graph.graph import Graph
from evengraph.graph.spelling import codes_among, levels
from evengraph.measure.criteria import CRITERIA, GAP_WORDS
from evengraph.measure.fidelity import column_errors
from evengraph.measure.gaps import Estimate, proportion
from evengraph.report import pictures
from evengraph.report.document import Bars, Intervals, Lines, Plot
from evengraph.report.figures import counted, percent, points

if TYPE_CHECKING:
    from evengraph.studies.evaluate import Evaluation

_RANKS = ("", "second ", "third ", "fourth ")  # of the columns that are shown
_MOST_CATEGORIES = 6
_STEPS = 60


def use_plots(evaluation: Evaluation) -> list[Plot]:
    if not evaluation.utility:
        return []
    model, judged = next(iter(evaluation.utility.items()))
    measured = {name: judged[name].measures for name in ("real", "synthetic")}
    names = [f"trained on {name}" for name in measured]
    accuracy = Intervals(
        "How useful a model trained on it is",
        f"The same model ({model}), tested on real {evaluation.task}s. Deciding the same for all "
        f"would reach {percent(measured['real'].majority_rate)}. {pictures.INTERVALS}",
        "Accuracy",
        names,
        {"Accuracy": [one.accuracy for one in measured.values()]},
    )
    gaps = Intervals(
        "How fair that model is",
        f"The gaps between the groups in its decisions; smaller is fairer. {pictures.INTERVALS}",
        "Gap, points",
        names,
        {
            GAP_WORDS[rate]: [one.gap(rate) for one in measured.values()]
            for rate in CRITERIA["both"]
        },
        gaps=True,
    )
    return [accuracy, gaps]


def likeness_plots(evaluation: Evaluation) -> list[Plot]:
    real, synthetic = evaluation.real, evaluation.synthetic
    errors = column_errors(synthetic, real, real.feature_columns)
    found: list[Plot] = []
    if real.edge_count:
        caption = "The share of nodes with at most this many links. Alike graphs' curves overlap."
        found += _curves("Links per node", caption, "Links", real.degrees, synthetic.degrees)
    found += _outcomes(real, synthetic)
    for rank, name in zip(_RANKS, sorted(errors, key=lambda name: -errors[name]), strict=False):
        caption = (
            f"Off by {points(errors[name])} points. Of {counted(len(errors), 'column')}, "
            f"this is the {rank}least alike."
        )
        found += _column(real.nodes[name], synthetic.nodes[name], caption)
    found += pictures.drawing(real, "A sample of the real network")
    return found + pictures.drawing(synthetic, "A sample of the synthetic network")


def _outcomes(real: Graph, synthetic: Graph) -> list[Intervals]:
    if real.labels is None or synthetic.labels is None or not synthetic.groups.known.any():
        return []
    code = real.labels.measured[0]

    def shares(graph: Graph) -> list[Estimate]:
        assert graph.labels is not None
        groups = graph.groups.codes_among(real.groups.names)
        hits, totals = (
            np.bincount(groups[rows & (groups >= 0)], minlength=len(real.groups))
            for rows in (graph.labels.codes == code, graph.labels.known)
        )
        return list(map(proportion, hits.tolist(), totals.tolist(), strict=True))

    value = real.labels.classes[code]
    plot = Intervals(
        "Outcomes by group",
        f"How often {real.roles.label} is '{value}'. A graph made for fairness differs here on "
        f"purpose. {pictures.INTERVALS}",
        f"Share labelled '{value}'",
        real.groups.names,
        {"real": shares(real), "synthetic": shares(synthetic)},
    )
    return [plot]


def _column(true: pd.Series, made: pd.Series, caption: str) -> list[Plot]:
    """Rare real values stay out, since this report goes to whoever approves the sharing."""
    name, kind = str(true.name), kind_of(true)
    if kind != "category" and kind_of(made) == kind and true.nunique() > 2:
        numbers = numbers_in(true, kind), numbers_in(made, kind)
        return _curves(f"Column '{name}'", caption, name, *numbers, dates=kind == "date")
    found = levels(true)
    values = [found.values[code] for code in found.commonest(_MOST_CATEGORIES, CROWD)]
    if not values:
        return []
    # Codes are -2 for another value and -1 for a blank, which rolling puts last.
    real, synthetic = (
        np.roll(np.bincount(codes_among(cells, values) + 2, minlength=len(values) + 2), -2)
        / len(cells)
        for cells in (true, made)
    )
    used = real + synthetic > 0
    names = np.array([*map(str, values), "(other)", "(blank)"])[used].tolist()
    series = {"real": real[used], "synthetic": synthetic[used]}
    return [Bars(f"Column '{name}'", caption, "Share of nodes", names, series, shares=True)]


def _curves(
    title: str, caption: str, axis: str, true: Floats, made: Floats, *, dates: bool = False
) -> list[Plot]:
    """Cumulative shares, on an even grid that stops short of the most extreme real rows."""
    true, made = (np.sort(values[np.isfinite(values)]) for values in (true, made))
    if len(true) <= 2 * CROWD or not len(made):
        return []
    cut = max(CROWD, len(true) // 100)
    grid = np.unique(np.linspace(true[cut], true[-1 - cut], _STEPS))
    if (true % 1 == 0).all():
        grid = np.unique(grid.round())
    places = grid.astype("datetime64[s]") if dates else grid
    series = {
        name: (places, np.searchsorted(values, grid, side="right") / len(values))
        for name, values in (("real", true), ("synthetic", made))
    }
    return [Lines(title, caption, axis, "Share at or below", series, shares=True)]
