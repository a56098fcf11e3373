"""Measured decisions in words and tables, the same way in every result."""

from collections.abc import Mapping

from evengraph.errors import listing
from evengraph.measure.criteria import GAP_WORDS, Rate
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.gaps import FEW, Estimate, Gap
from evengraph.report.document import Block, Grid
from evengraph.report.figures import UNDEFINED, number, percent, points

_AMONG: dict[Rate, str] = {
    "selection": "",
    "true_positive": "Among nodes that merit it, ",
    "false_positive": "Among nodes that do not merit it, ",
}


def with_interval(estimate: Estimate, unit: str = "") -> str:
    value = points(estimate.value)
    if value == UNDEFINED:
        return value
    return f"{value}{unit} ({points(estimate.low)} to {points(estimate.high)})"


def utility_sentence(measures: DecisionMeasures) -> str:
    if not measures.labelled:
        return "No decided node has a label, so the accuracy of the decisions is unknown."
    return (
        f"Accuracy is {with_interval(measures.accuracy, '%')}; deciding the same for everyone "
        f"would reach {percent(measures.majority_rate)}."
    )


def constant_sentences(measures: DecisionMeasures) -> list[str]:
    sentence = (
        "Every measured node gets the same decision. A constant predictor has no gaps and no use, "
        "so these gaps show nothing about fairness."
    )
    return [sentence] if measures.constant else []


def gap_sentence(measures: DecisionMeasures, rate: Rate) -> str:
    worst = measures.worst(rate)
    gap, name = worst.gaps[rate], GAP_WORDS[rate]
    if not gap.defined:
        which = f" for class '{worst.value}'" if len(measures.classes) > 1 else ""
        return f"The {name}{which} is undefined: {gap.reason}."
    rates = worst.counts.rates(rate)
    return (
        f"{_AMONG[rate]}{percent(rates.max())} of '{gap.highest}' and {percent(rates.min())} of "
        f"'{gap.lowest}' get the decision '{worst.value}'. This {name} of "
        f"{with_interval(gap, ' points')} {_against_chance(gap)}."
    )


def _against_chance(gap: Gap) -> str:
    return "is more than chance explains" if gap.value > gap.noise_95 else "could be chance"


def comparison(columns: Mapping[str, DecisionMeasures]) -> Grid:
    """Utility and gaps together, one column for each set of decisions on the same nodes."""
    sets = list(columns.values())
    rows = [
        ["Accuracy, %", *(with_interval(one.accuracy) for one in sets), ""],
        ["Accuracy of a constant, %", *(points(one.majority_rate) for one in sets), ""],
        ["Balanced accuracy, %", *(points(one.balanced_accuracy) for one in sets), ""],
        ["AUC, %", *(points(one.auc) for one in sets), ""],
    ]
    rows = [row for row in rows if row[1] != UNDEFINED]
    for rate, name in GAP_WORDS.items():
        gaps = [one.gap(rate) for one in sets]
        floor = f"{points(gaps[0].noise)}, up to {points(gaps[0].noise_95)}"
        cells = [*map(with_interval, gaps), floor if gaps[0].defined else ""]
        rows.append([f"{name.capitalize()}, points", *cells])
    return Grid(["(95% intervals)", *columns, "Gap by chance"], rows)


def group_rates(measures: DecisionMeasures) -> list[Block]:
    blocks: list[Block] = []
    for one in measures.classes:
        sizes = one.counts.fraction("selection")[1]
        rates = zip(measures.groups, sizes, *map(one.counts.rates, GAP_WORDS), strict=True)
        header = ["Group", "Nodes", f"Decided '{one.value}'", "True positives", "False positives"]
        rows = [[name, f"{size:,}", *map(percent, shares)] for name, size, *shares in rates]
        blocks += [Grid(header, rows), f"Lowest over highest selection rate: {number(one.ratio)}."]
    if measures.rough:
        blocks.append(
            f"Intervals are rough for {listing(measures.rough)}: a rate there is 0 or 1, or rests "
            f"on under {FEW} nodes."
        )
    return blocks


def calibration(measures: DecisionMeasures) -> list[Block]:
    rows = [
        [name, number(one.mean_score, 3), number(one.positive_share, 3), percent(one.auc)]
        for name, one in measures.calibration.items()
    ]
    return [Grid(["Group", "Mean score", "Share truly positive", "AUC"], rows)] if rows else []
