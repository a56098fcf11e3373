"""A comparison as a document."""

from collections.abc import Iterator
from math import isfinite
from typing import TYPE_CHECKING

import pandas as pd

from evengraph.errors import listing
from evengraph.measure.criteria import CRITERIA, GAP_NAMES, GAP_WORDS, Rate
from evengraph.report.document import Block, Document, Frontier, Grid, Point, Section
from evengraph.report.figures import counted, number, percent, points
from evengraph.report.graph import graph_section, leak_sentence
from evengraph.report.terms import terms_section
from evengraph.studies.compare_plan import CONSTANT, CONTROLS, NO_GRAPH

if TYPE_CHECKING:
    from evengraph.studies.compare import Comparison

_SHOWN = {CONSTANT: "constant", NO_GRAPH: f"no graph ({NO_GRAPH})"}
_HELD_OUT = {"node": "test nodes", "link": "test edges, and as many unlinked pairs"}


def document(result: Comparison) -> Document:
    rates: list[Rate] = list(dict.fromkeys(("selection", "true_positive", *_chosen_by(result))))
    findings = list(_findings(result))
    sections = [
        Section("Methods", _methods(result, rates)),
        Section("Accuracy against the gap", [_frontier(result, rate) for rate in rates]),
        Section("Strengths chosen", _strengths(result)),
        graph_section(result.graph),
        terms_section(),
    ]
    return Document("Comparison", findings, [one for one in sections if one.blocks], findings[0])


def _chosen_by(result: Comparison) -> tuple[Rate, ...]:
    return CRITERIA[result.criterion]


def _gap_words(result: Comparison) -> str:
    return " or ".join(GAP_WORDS[rate] for rate in _chosen_by(result))


def _findings(result: Comparison) -> Iterator[str]:
    """The first is the headline."""
    means = result.summary.xs("mean", axis=1, level=1)
    accuracy = means["accuracy"]
    gaps = means[[GAP_NAMES[rate] for rate in _chosen_by(result)]].max(axis=1)
    spreads = result.summary["accuracy", "std"].fillna(means["accuracy_noise"])
    learnt = accuracy.index[accuracy - spreads > accuracy[CONSTANT]]

    def standing(name: str) -> str:
        return (
            f"{_SHOWN.get(name, name)}: accuracy {percent(accuracy[name])}, "
            f"{_gap_words(result)} {points(gaps[name])} points."
        )

    if not len(learnt):
        yield "No method is clearly more accurate than deciding the same for all."
    else:
        balanced = (accuracy - gaps.fillna(0))[learnt].idxmax()
        yield f"The best balance is that of {standing(balanced)}"
        yield f"The most accurate is {standing(accuracy.idxmax())}"
        if gaps[learnt].notna().any():
            closest = gaps[learnt].idxmin()
            yield f"Of those that beat a constant, the least gap is that of {standing(closest)}"
    if idle := [name for name in accuracy.index if name != CONSTANT and name not in learnt]:
        yield (
            f"Not clearly more accurate than a constant ({percent(accuracy[CONSTANT])}), so a "
            f"small gap means nothing: {listing(idle)}."
        )
    if NO_GRAPH in accuracy and accuracy[NO_GRAPH] == accuracy.max():
        yield "No method that reads the edges is more accurate than the one that ignores them."
    noise = means.loc[learnt, ["parity_noise", "opportunity_noise"]].median()
    if noise.notna().any():
        yield (
            f"With this much test data, chance alone gives a parity gap of about "
            f"{points(noise.iloc[0])} points and an opportunity gap of about "
            f"{points(noise.iloc[1])}. Smaller differences show nothing."
        )
    yield from (leak_sentence(leak, result.graph) for leak in result.leaks)
    for name, failed in result.failures.groupby("method", sort=False):
        runs = counted(int((result.runs["method"] == name).sum()), "run")
        yield f"'{name}' failed in {len(failed)} of {runs}: {failed['error'].iloc[0]}"


def _spread(figure: pd.Series) -> str:
    more = f" ± {points(figure['std'])}" if isfinite(figure["std"]) else ""
    return points(figure["mean"]) + more


def _methods(result: Comparison, rates: list[Rate]) -> list[Block]:
    chosen = result.runs[result.runs["chosen"]]
    aware = set(chosen.loc[chosen["reads_groups"], "method"])
    columns = {"accuracy": "Accuracy", "auc": "AUC"}
    columns |= {GAP_NAMES[rate]: GAP_WORDS[rate].capitalize() for rate in rates}
    rows = [
        [
            _SHOWN.get(name, name) + " *" * (name in aware),
            *(_spread(row[column]) for column in columns),
            number(row["seconds", "mean"], 1),
        ]
        for name, row in result.summary.iterrows()
    ]
    over = f"Mean ± standard deviation over {len(result.seeds)} seeds" * (len(result.seeds) > 1)
    note = (
        f"{over or 'One seed'}, in percent, on the {_HELD_OUT[result.task]}. Within a seed, all "
        "methods have the same split. Seconds are those of one run."
    )
    marked = " * Its decisions read the group." * bool(aware)
    return [Grid(["Method", *columns.values(), "Seconds"], rows), note + marked]


def _strengths(result: Comparison) -> list[Block]:
    chosen = result.runs[result.runs["chosen"] & (result.runs["strength"] != "")]
    rows = [
        [name, ", ".join(f"{words} ({count})" for words, count in own.value_counts().items())]
        for name, own in chosen.groupby("method", sort=False)["strength"]
    ]
    how = (
        f"Each seed takes the strength with the best accuracy less {_gap_words(result)} on its "
        "validation data. Test data chooses nothing."
    )
    return [Grid(["Method", "Strength (seeds)"], rows), how] if rows else []


def _frontier(result: Comparison, rate: Rate) -> Frontier:
    series: dict[str, list[Point]] = {}
    for (name, _), row in result.frontier.iterrows():
        gap, accuracy = row[GAP_NAMES[rate]], row["accuracy"]
        series.setdefault(name, []).append(
            Point(gap["mean"], accuracy["mean"], gap["std"], accuracy["std"])
        )
    controls = {_SHOWN[name]: series.pop(name)[0] for name in CONTROLS if name in series}
    caption = (
        "Up and to the left is better. A line joins a method's strengths from weak to strong, on "
        "test data; thin lines are a standard deviation over the seeds. The best point of a line "
        "flatters it, so the table uses the strength that validation chose."
    )
    title = f"Accuracy and the {GAP_WORDS[rate]}"
    return Frontier(title, caption, series, controls, gap_axis=GAP_WORDS[rate].capitalize())
