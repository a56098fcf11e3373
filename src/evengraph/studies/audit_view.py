"""An audit as a document: plain findings first, then the figures behind them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from evengraph.errors import listing
from evengraph.measure.aggregation import AggregationBias
from evengraph.measure.criteria import CRITERIA, GAP_WORDS
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.guard import Verdict
from evengraph.report import decisions, links
from evengraph.report.document import Block, Document, Grid, Later, Section
from evengraph.report.figures import bound_in_points, counted, number, percent, points
from evengraph.report.graph import graph_section, leak_sentence
from evengraph.report.terms import terms_section
from evengraph.studies import audit_pictures
from evengraph.studies.link_answers import LinkAnswers

if TYPE_CHECKING:
    from evengraph.studies.audit import Audit

_MOST_ROWS = 8
_NOTABLE = 0.05  # of the way from mixing by chance to no mixing at all


def document(audit: Audit) -> Document:
    glance = Section("At a glance", [Later(lambda: audit_pictures.plots(audit))])
    sections = [glance, terms_section(), graph_section(audit.graph)]
    if audit.decisions is not None:
        sections.append(_decisions(audit, audit.decisions))
    if audit.links is not None:
        sections += _links(audit.links)
    sections += [_groups(audit), _mixing(audit)]
    if audit.aggregation is not None:
        sections += [_aggregation(audit, audit.aggregation), _columns(audit)]
    title = f"Audit by {' and '.join(audit.graph.roles.sensitive)}"
    return Document(title, list(_findings(audit)), sections, audit_pictures.headline(audit))


def _findings(audit: Audit) -> Iterator[str]:
    if audit.verdict is not None:
        yield _verdict(audit.verdict)
    if audit.links is not None:
        yield from _link_findings(audit.links)
    if (measures := audit.decisions) is not None:
        yield from decisions.constant_sentences(measures)
        yield decisions.gap_sentence(measures, "selection")
        yield decisions.gap_sentence(measures, "true_positive")
        yield decisions.utility_sentence(measures)
    yield from (leak_sentence(leak, audit.graph) for leak in audit.leaks[:3])
    if audit.outcomes is not None and audit.outcomes.gap("selection").defined:
        yield _outcome_sentence(audit, audit.outcomes)
    yield _mixing_sentence(audit)
    if audit.proxies:
        names = listing((proxy.column for proxy in audit.proxies), most=3)
        yield (
            f"The group can be guessed from {names}, so removing "
            f"{listing(audit.graph.roles.sensitive)} does not hide it from a model."
        )
    elif audit.features:
        yield "No single column gives the group away, though several together may."
    if measures is None and audit.links is None:
        yield (
            "Next: check a model's decisions with --predictions FILE, or get decisions within a "
            "bound from `evengraph train`."
        )


def _link_findings(answers: LinkAnswers) -> Iterator[str]:
    if (measures := answers.decisions) is not None:
        yield from decisions.constant_sentences(measures, "pair")
        yield from (links.gap_sentence(measures, rate) for rate in CRITERIA["both"])
        yield decisions.utility_sentence(measures, "pair")
    yield from links.flattened_sentences(answers.scores)
    if answers.lists is not None:
        yield from links.list_sentences(answers.lists)
    yield from answers.notes


def _links(answers: LinkAnswers) -> Iterator[Section]:
    if (measures := answers.decisions) is not None:
        blocks = links.decision_blocks({"Decisions": measures}, answers.scores)
        yield Section("Link decisions", blocks + decisions.calibration(measures))
    if (lists := answers.lists) is not None:
        figures = Grid(["(95% intervals)", "Lists"], links.list_rows({"Lists": lists}))
        yield Section("Ranked lists", [figures, links.exposure_grid(lists)])


def _verdict(verdict: Verdict) -> str:
    bound = bound_in_points(verdict.max_gap)
    gaps = " and the ".join(GAP_WORDS[rate] for rate in verdict.exceeded or verdict.checked)
    if verdict.passed:
        return f"Passed: {bound} holds for the {gaps}."
    noise = "within noise: more data could reverse it" if verdict.within_noise else "beyond noise"
    return f"Failed: {bound} is broken by the {gaps}. The excess is {noise}."


def _outcome_sentence(audit: Audit, outcomes: DecisionMeasures) -> str:
    worst = outcomes.worst("selection")
    gap, rates = worst.gaps["selection"], worst.counts.rates("selection")
    meaning = (
        "A model that learns these labels will repeat that difference."
        if gap.value > gap.noise_95
        else "That difference could be chance."
    )
    return (
        f"In the data, {audit.graph.roles.label} is '{worst.value}' for {percent(rates.max())} of "
        f"group '{gap.highest}' and {percent(rates.min())} of group '{gap.lowest}'. {meaning}"
    )


def _mixing_sentence(audit: Audit) -> str:
    found, chance = audit.structure.intra_share, audit.structure.intra_share_by_chance
    if not audit.structure.mixing.any():
        return "No edge joins two nodes of known group, so the figures on mixing are undefined."
    meaning = "The edges say little about a node's group."
    if abs(found - chance) > _NOTABLE * (1 - chance):
        meaning = "A model that learns from neighbours can pick up the group from them."
    return (
        f"{percent(found, 0)} of edges stay inside a group, where chance would give "
        f"{percent(chance, 0)}. {meaning}"
    )


def _decisions(audit: Audit, measures: DecisionMeasures) -> Section:
    rest = len(audit.graph) - measures.decided
    blocks = [
        f"Decisions cover {counted(measures.decided, 'node')}, {measures.labelled:,} with a label. "
        f"Nodes without a decision: {rest:,}.",
        decisions.comparison({"Decisions": measures}),
        *decisions.group_rates(measures),
        *decisions.calibration(measures),
    ]
    return Section("Decisions", blocks)


def _groups(audit: Audit) -> Section:
    groups, structure = audit.graph.groups, audit.structure
    columns = {
        "Group": list(groups.names),
        "Nodes": [f"{size:,}" for size in groups.sizes],
    }
    if audit.outcomes is not None and len(audit.outcomes.classes) == 1:
        (positive,) = audit.outcomes.classes
        name = f"Labelled '{positive.value}'"
        columns[name] = list(map(percent, positive.counts.rates("selection")))
    columns["Linked to another group"] = list(map(percent, structure.boundary_share))
    columns["α1"] = list(map(number, structure.alpha1))
    columns["α2"] = list(map(number, structure.alpha2))
    return Section("Groups", [Grid(list(columns), list(zip(*columns.values(), strict=True)))])


def _mixing(audit: Audit) -> Section:
    names, structure = audit.graph.groups.names, audit.structure
    blocks: list[Block] = []
    if len(names) <= _MOST_ROWS:
        counts = ([f"{count:,}" for count in row] for row in structure.mixing)
        rows = [[name, *row] for name, row in zip(names, counts, strict=True)]
        blocks.append(Grid(["Edges between", *names], rows))
    blocks.append(
        f"κ = {number(structure.kappa)}: how differently two groups' neighbourhoods are made "
        "up. At 0, averaging over neighbours evens the groups out; at 1, it keeps them apart."
    )
    if len(names) == 2:
        blocks.append(f"γ1 = {number(structure.gamma1)}, γ2 = {number(structure.gamma2)}.")
    return Section("Mixing", blocks)


def _aggregation(audit: Audit, bias: AggregationBias) -> Section:
    first, second = (audit.graph.groups.names[code] for code in bias.pair)
    parts = np.column_stack(
        [bias.delta, bias.mixing, bias.linking, bias.gap, bias.rho_before, bias.rho]
    )
    strongest = np.argsort(-bias.rho, kind="stable")[:_MOST_ROWS]
    rows = [[audit.features[at], *map(number, parts[at])] for at in strongest]
    rows.append([f"Sum of sizes, all {len(parts):,}", *map(number, np.abs(parts).sum(axis=0))])
    header = [
        "Column",
        "Own gap δ",
        "+ mixing",
        "+ choice of links",
        "= gap",
        "ρ before",
        "ρ after",
    ]
    blocks: list[Block] = [
        f"The gap between groups '{first}' and '{second}', in standard deviations, once each node "
        "is averaged with its neighbours. ρ is the column's correlation with the group.",
        Grid(header, rows),
    ]
    if np.isfinite(bias.bound):
        blocks.append(
            f"The theorem bounds the sum of ρ by {bias.bound:.3g}; κ is the sharper guide."
        )
    return Section("Where the bias comes from", blocks)


def _columns(audit: Audit) -> Section:
    rows = [
        [one.column, f"{role} '{one.reveals}'", points(one.strength)]
        for role, found in (("leaks class", audit.leaks), ("proxy for", audit.proxies))
        for one in found[:_MOST_ROWS]
    ]
    labelled = audit.outcomes is not None
    leaks = f"{len(audit.leaks):,}" if labelled else "not checked, as there are no labels"
    blocks: list[Block] = [f"Proxies of the group: {len(audit.proxies):,}. Leaks: {leaks}."]
    if rows:
        blocks.append(Grid(["Column", "Finding", "Strength, of 100"], rows))
    return Section("Proxies and leaks", blocks)
