"""What an audit's report opens with: the main finding, and the pictures."""

from typing import TYPE_CHECKING

import numpy as np

from evengraph.measure.aggregation import AggregationBias
from evengraph.measure.columns import Telltale
from evengraph.measure.criteria import CRITERIA
from evengraph.measure.decisions import DecisionMeasures
from evengraph.report import decisions, links, pictures
from evengraph.report.document import Bars, Intervals, Plot
from evengraph.report.figures import percent, points

if TYPE_CHECKING:
    from evengraph.studies.audit import Audit

_MOST_BARS = 6


def headline(audit: Audit) -> str:
    if audit.decisions is not None:
        return decisions.headline(audit.decisions, audit.verdict)
    if (answers := audit.links) and answers.decisions:
        return decisions.headline(answers.decisions, audit.verdict, "pair")
    if answers and answers.lists:
        return next(links.list_sentences(answers.lists))
    if audit.outcomes is None or not (gap := audit.outcomes.gap("selection")).defined:
        return _mixing_headline(audit)
    worst, label = audit.outcomes.worst("selection"), audit.graph.roles.label
    if gap.value <= gap.noise_95:
        return f"In the data, the groups differ in {label} by no more than chance explains."
    return (
        f"The data already hold a gap: {label} is '{worst.value}' less often for group "
        f"'{gap.lowest}' than for group '{gap.highest}', by {points(gap.value)} points."
    )


def _mixing_headline(audit: Audit) -> str:
    found = audit.structure
    if not found.mixing.any():
        return ""
    return (
        f"{percent(found.intra_share, 0)} of links join two members of the same group; chance "
        f"would give {percent(found.intra_share_by_chance, 0)}."
    )


def plots(audit: Audit) -> list[Plot]:
    found: list[Plot] = []
    if audit.decisions is not None:
        found += pictures.rates({"Decisions": audit.decisions}, "selection")
        found += pictures.rates({"Decisions": audit.decisions}, "true_positive")
        if audit.verdict is not None and "false_positive" in audit.verdict.checked:
            found += pictures.rates({"Decisions": audit.decisions}, "false_positive")
    if (answers := audit.links) and answers.decisions:
        for rate in CRITERIA["both"]:
            found += pictures.rates({"Decisions": answers.decisions}, rate, "pair")
    if answers and answers.lists:
        found.append(links.exposure_plot({"Exposure": answers.lists}))
    if audit.outcomes is not None:
        found.append(_outcomes(audit, audit.outcomes))
    if audit.proxies:
        found.append(_proxies(audit.proxies[:_MOST_BARS]))
    found += pictures.mixing(audit.graph, audit.structure)
    found += pictures.drawing(audit.graph)
    if audit.aggregation is not None:
        found += _sources(audit, audit.aggregation)
    return found


def _outcomes(audit: Audit, outcomes: DecisionMeasures) -> Intervals:
    worst = outcomes.worst("selection")
    return Intervals(
        "The true outcomes",
        f"How often {audit.graph.roles.label} is '{worst.value}' in the data itself, before any "
        f"model. {pictures.INTERVALS}",
        f"Share labelled '{worst.value}'",
        outcomes.groups,
        {"Labels": pictures.estimates(worst, "selection")},
    )


def _proxies(proxies: list[Telltale]) -> Bars:
    return Bars(
        "Columns that give the group away",
        "How well one column alone tells a group from the rest: 0% is a guess, and 100% is "
        "without error.",
        "Strength",
        [proxy.column for proxy in proxies],
        {"Strength": [proxy.strength for proxy in proxies]},
        shares=True,
        most=1,
    )


def _sources(audit: Audit, bias: AggregationBias) -> list[Bars]:
    first, second = (audit.graph.groups.names[code] for code in bias.pair)
    rows = np.argsort(-np.abs(bias.gap), kind="stable")[:_MOST_BARS]
    names, title = [audit.features[at] for at in rows], "Where the bias comes from"
    gap = f"Each column's gap between '{first}' and '{second}'"
    axis, sign = "Gap, in standard deviations", f"Right of 0, '{first}' has more."
    if not audit.graph.edge_count:
        return [Bars(title, f"{gap}. {sign}", axis, names, {"own gap": bias.delta[rows]})]
    parts = {"own gap": bias.delta, "mixing": bias.mixing, "choice of links": bias.linking}
    sources = Bars(
        title,
        f"{gap}, once a node is averaged with its neighbours: its own gap, plus what the groups' "
        f"mixing and their choice of links add. {sign}",
        axis,
        names,
        {name: part[rows] for name, part in parts.items()},
        total="sum",
    )
    effect = Bars(
        "What the links add",
        "How closely each column follows the group, from 0 to 1. Where the second bar is longer, "
        "a model that reads neighbours sees the group more clearly.",
        "Correlation with the group",
        names,
        {"own value": bias.rho_before[rows], "with neighbours": bias.rho[rows]},
        most=1,
    )
    return [sources, effect]
