"""Link scores and ranked lists in words, tables and pictures, the same way in every result."""

from collections.abc import Iterator, Mapping

import numpy as np

from evengraph.measure.criteria import GAP_WORDS, Rate
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.gaps import Estimate
from evengraph.measure.links import ACROSS, INSIDE, ScoreGaps
from evengraph.measure.lists import EXPOSURE_FLOOR, ListMeasures
from evengraph.report import decisions
from evengraph.report.decisions import against_chance, with_interval
from evengraph.report.document import Block, Grid, Intervals
from evengraph.report.figures import number, percent, points

_AMONG: dict[Rate, str] = {
    "selection": "pairs",
    "true_positive": "true links",
    "false_positive": "unlinked pairs",
}


def gap_sentence(measures: DecisionMeasures, rate: Rate) -> str:
    gap, rates = measures.gap(rate), measures.worst(rate).counts.rates(rate)
    if not gap.defined:
        return decisions.gap_sentence(measures, rate, "pair")
    return (
        f"{percent(rates[INSIDE])} of the {_AMONG[rate]} inside a group are accepted, and "
        f"{percent(rates[ACROSS])} of those across groups. This {GAP_WORDS[rate]} of "
        f"{with_interval(gap, ' points')} {against_chance(gap)}."
    )


def decision_blocks(
    columns: Mapping[str, DecisionMeasures], scores: ScoreGaps | None
) -> list[Block]:
    first = next(iter(columns.values()))
    blocks = [decisions.comparison(columns), *decisions.group_rates(first, "pair")]
    if scores is not None:
        rows = [
            ["In mean score, all pairs", with_interval(scores.parity)],
            ["In mean score, true links", with_interval(scores.opportunity)],
            ["In the share among the better-scored half", with_interval(scores.top_half)],
        ]
        blocks.append(Grid(["Gap between inside and across", "Points"], rows))
        blocks += ["Some scores are outside 0 to 1, so all were read as logits."] * scores.logits
    return blocks


def flattened_sentences(scores: ScoreGaps | None) -> Iterator[str]:
    if scores is not None and scores.flattened:
        yield (
            f"The score gap of {points(scores.parity.value)} points is small only because the "
            f"scores are flattened (their spread is {number(scores.spread, 3)}). In their order, "
            f"which decides who is shown, the gap is {points(scores.top_half.value)} points."
        )


def list_sentences(lists: ListMeasures) -> Iterator[str]:
    if np.isnan(lists.cross_share.value):
        yield "No recommendation joins two nodes of known group, so mixing is undefined."
        return
    yield (
        f"{with_interval(lists.cross_share, '%')} of the recommendations cross groups, against "
        f"{percent(lists.graph_cross_share)} of the graph's links and "
        f"{percent(lists.cross_by_chance)} by chance."
    )
    if np.isfinite(lists.exposure_ratios).any():
        least = int(np.nanargmin(lists.exposure_ratios))
        ratio = lists.exposure_ratios[least]
        standing = (
            f"That is under the floor of {EXPOSURE_FLOOR}."
            if ratio < EXPOSURE_FLOOR
            else "Exposure alone proves little: fully segregated lists have it too."
        )
        yield (
            f"The group shown least is '{lists.groups[least]}', with {number(ratio)} of its share "
            f"of the nodes. {standing}"
        )


def list_rows(columns: Mapping[str, ListMeasures]) -> list[list[str]]:
    sets = columns.values()
    return [
        ["Recommendations across groups, %", *(with_interval(one.cross_share) for one in sets)],
        ["The same, weighted by rank", *(with_interval(one.cross_exposure) for one in sets)],
        ["Graph's links across groups now, %", *(points(one.graph_cross_share) for one in sets)],
        ["The same, if all were accepted", *(points(one.graph_cross_share_after) for one in sets)],
        ["Least exposure over share of nodes", *(number(one.least_exposure) for one in sets)],
    ]


def exposure_grid(lists: ListMeasures) -> Grid:
    by_group = lists.groups, lists.node_shares, lists.exposure, lists.exposure_ratios
    rows = [
        [name, points(nodes), with_interval(found), number(ratio)]
        for name, nodes, found, ratio in zip(*by_group, strict=True)
    ]
    return Grid(["Group", "Nodes, %", "Exposure, %", "Ratio"], rows)


def exposure_plot(columns: Mapping[str, ListMeasures]) -> Intervals:
    first = next(iter(columns.values()))
    series = {name: one.exposure for name, one in columns.items()}
    series["Share of the nodes"] = [Estimate(one, one, one) for one in first.node_shares]
    caption = "Each group's share of the places in the lists. A higher place counts for more."
    return Intervals("Who is recommended", caption, "Share", first.groups, series)
