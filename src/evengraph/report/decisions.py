"""Measured decisions in words and tables, the same way in every result.

`noun` is what was decided: "node", or "pair" for links.
"""

from collections.abc import Mapping

from evengraph.errors import listing
from evengraph.measure.criteria import GAP_WORDS, Rate
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.gaps import FEW, Estimate, Gap
from evengraph.measure.guard import Verdict
from evengraph.report.document import Block, Grid
from evengraph.report.figures import UNDEFINED, bound_in_points, number, percent, points

_AMONG: dict[Rate, str] = {
    "selection": "",
    "true_positive": "Among {noun}s that merit it, ",
    "false_positive": "Among {noun}s that do not merit it, ",
}
_BY_CONCERN: tuple[Rate, ...] = ("true_positive", "selection", "false_positive")


def with_interval(estimate: Estimate, unit: str = "") -> str:
    value = points(estimate.value)
    if value == UNDEFINED:
        return value
    return f"{value}{unit} ({points(estimate.low)} to {points(estimate.high)})"


def utility_sentence(measures: DecisionMeasures, noun: str = "node") -> str:
    if not measures.labelled:
        return f"No decided {noun} has a label, so the accuracy of the decisions is unknown."
    return (
        f"Accuracy is {with_interval(measures.accuracy, '%')}; deciding the same for everyone "
        f"would reach {percent(measures.majority_rate)}."
    )


def constant_sentences(measures: DecisionMeasures, noun: str = "node") -> list[str]:
    sentence = (
        f"Every measured {noun} gets the same decision. A constant predictor has no gaps and no "
        "use, so these gaps show nothing about fairness."
    )
    return [sentence] if measures.constant else []


def gap_sentence(measures: DecisionMeasures, rate: Rate, noun: str = "node") -> str:
    worst = measures.worst(rate)
    gap, name = worst.gaps[rate], GAP_WORDS[rate]
    if not gap.defined:
        which = f" for class '{worst.value}'" if len(measures.classes) > 1 else ""
        reason = str(gap.reason).replace("no node", f"no {noun}", 1)
        return f"The {name}{which} is undefined: {reason}."
    rates, among = worst.counts.rates(rate), _AMONG[rate].format(noun=noun)
    return (
        f"{among}{percent(rates.max())} of '{gap.highest}' and {percent(rates.min())} of "
        f"'{gap.lowest}' get the decision '{worst.value}'. This {name} of "
        f"{with_interval(gap, ' points')} {against_chance(gap)}."
    )


def headline(measures: DecisionMeasures, verdict: Verdict | None = None, noun: str = "node") -> str:
    """The gap that matters most, for a reader who knows none of the terms."""
    if measures.constant:
        return f"Every {noun} gets the same decision, so this shows nothing about fairness."
    opening, rates = "", _BY_CONCERN
    if verdict is not None:
        standing = "keep to" if verdict.passed else "break"
        opening = f"The decisions {standing} {bound_in_points(verdict.max_gap)}. "
        rates = verdict.exceeded + rates
    gaps = {rate: gap for rate in rates if (gap := measures.gap(rate)).defined}
    if not gaps:
        return f"{opening}Some group has too few decisions to compare the groups."
    rate = next((rate for rate, gap in gaps.items() if gap.value > gap.noise_95), None)
    if rate is None:
        return (
            f"{opening}No measured gap between the groups is more than chance explains, though "
            f"the data cannot rule out one of {points(max(g.high for g in gaps.values()))} points."
        )
    worst, gap = measures.worst(rate), gaps[rate]
    shares = worst.counts.rates(rate)
    among = {
        "selection": "",
        "true_positive": f", among those whose true outcome is '{worst.value}'",
        "false_positive": f", among those whose true outcome is not '{worst.value}'",
    }
    return (
        f"{opening}Group '{gap.lowest}' gets the decision '{worst.value}' less often than group "
        f"'{gap.highest}'{among[rate]}: {percent(shares.min())} against {percent(shares.max())}."
    )


def against_chance(gap: Gap) -> str:
    return "is more than chance explains" if gap.value > gap.noise_95 else "could be chance"


def comparison(columns: Mapping[str, DecisionMeasures]) -> Grid:
    """Utility and gaps together, one column for each set of decisions on the same rows."""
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


def group_rates(measures: DecisionMeasures, noun: str = "node") -> list[Block]:
    blocks: list[Block] = []
    for one in measures.classes:
        sizes = one.counts.fraction("selection")[1]
        rates = zip(measures.groups, sizes, *map(one.counts.rates, GAP_WORDS), strict=True)
        header = ["Group", f"{noun.capitalize()}s", f"Decided '{one.value}'"]
        header += ["True positives", "False positives"]
        rows = [[name, f"{size:,}", *map(percent, shares)] for name, size, *shares in rates]
        blocks += [Grid(header, rows), f"Lowest over highest selection rate: {number(one.ratio)}."]
    if measures.rough:
        blocks.append(
            f"Intervals are rough for {listing(measures.rough)}: a rate there is 0 or 1, or rests "
            f"on under {FEW} {noun}s."
        )
    return blocks


def calibration(measures: DecisionMeasures) -> list[Block]:
    rows = [
        [name, number(one.mean_score, 3), number(one.positive_share, 3), percent(one.auc)]
        for name, one in measures.calibration.items()
    ]
    return [Grid(["Group", "Mean score", "Share truly positive", "AUC"], rows)] if rows else []
