"""The training of a link model as a document."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from evengraph.errors import listing
from evengraph.measure.counts import share
from evengraph.measure.criteria import CRITERIA, GAP_WORDS
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.gaps import FEW
from evengraph.methods.links.model import LinkModel
from evengraph.report import decisions, links, pictures
from evengraph.report.document import Document, Grid, Later, Plot, Section
from evengraph.report.figures import percent, points
from evengraph.report.graph import graph_section

if TYPE_CHECKING:
    from evengraph.studies.trained_links import TrainedLinks


def document(trained: TrainedLinks) -> Document:
    settings, tested = trained.model.settings, trained.held_out.decided // 2
    columns = {"This model": trained.held_out}
    if trained.fit.solution is not None:
        columns["With no rule"] = trained.plain
    which = f"the latest {tested:,} edges" if settings.time else f"{tested:,} test edges"
    source = f"Measured on {which} and as many unlinked pairs, which no choice was based on."
    sections = [
        Section("At a glance", [Later(lambda: _plots(trained, columns))]),
        graph_section(replace(trained.graph, labels=None)),
        Section("On held-out pairs", [source, *links.decision_blocks(columns, trained.scores)]),
    ]
    if trained.costs:
        sections.append(Section("Each criterion at the same bound", [_costs(trained)]))
    sample = f"For {trained.lists.chosen.lists.lists:,} nodes, on the graph without the test edges."
    sections.append(Section(f"Lists of {trained.lists.top}", [sample, *trained.lists.blocks()]))
    headline = links.gap_sentence(trained.held_out, CRITERIA[settings.criterion][0])
    return Document(
        f"Links, by method {settings.method}", list(_findings(trained)), sections, headline
    )


def score_sentence(model: LinkModel) -> str:
    what = "Decisions are set" if model.own_scores else "Scores are chances"
    own = " Scores are the method's own, not calibrated." * model.own_scores
    return (
        f"{what} for pairs of which {100 * model.settings.prior:g}% are true edges and the rest "
        f"unlinked pairs drawn at random; `train --prior` sets another share.{own}"
    )


def _findings(trained: TrainedLinks) -> Iterator[str]:
    held_out, settings, solution = trained.held_out, trained.model.settings, trained.fit.solution
    yield from decisions.constant_sentences(held_out, "pair")
    yield f"AUC is {percent(held_out.auc)}. {decisions.utility_sentence(held_out, 'pair')}"
    if (prior := settings.prior) != 0.5:
        found, false = (held_out.classes[0].counts.cells[:, truth].sum(axis=0) for truth in (1, 0))
        right = prior * share(found[1], found.sum()) + (1 - prior) * share(false[0], false.sum())
        yield (
            f"Half of the test pairs are edges. Where {100 * prior:g}% are, accuracy would be "
            f"{percent(float(right))}, and a constant's {percent(max(prior, 1 - prior))}."
        )
    yield from (links.gap_sentence(held_out, rate) for rate in CRITERIA[settings.criterion])
    if solution is not None:
        gaps = " and ".join(
            f"the {GAP_WORDS[rate]} is {points(gap)} (without it, "
            f"{points(trained.plain.gap(rate).value)} on the test pairs)"
            for rate, gap in solution.gaps.items()
        )
        yield (
            f"On the {len(trained.fit.validation.pairs):,} pairs that the rule was fitted on, "
            f"{gaps}: {'within' if solution.within_bound else 'above'} the bound of "
            f"{100 * (settings.max_gap or 0):g} points. Without the rule, accuracy is "
            f"{percent(trained.plain.accuracy.value)}."
        )
    elif settings.max_gap is None:
        yield "No bound was applied. Use --method auto, or --max-gap, for decisions within one."
    else:
        yield (
            f"No bound could be applied: that takes {FEW} held-out edges inside a group and {FEW} "
            "across groups."
        )
    yield from links.flattened_sentences(trained.scores if trained.model.own_scores else None)
    yield from trained.lists.recall_sentences()
    yield score_sentence(trained.model)
    yield (
        f"The model is aware: it reads {listing(trained.model.roles.sensitive)} to decide. Check "
        "that the law allows that."
    )


def _costs(trained: TrainedLinks) -> Grid:
    rows = []
    for name, cost in trained.costs.items():
        name += " (chosen)" if name == trained.model.settings.criterion else ""
        figures = cost and [cost.accuracy.value, *(cost.gap(rate).value for rate in GAP_WORDS)]
        rows.append([name, *(map(points, figures) if figures else ["no useful rule", "", "", ""])])
    return Grid(["Criterion", "Accuracy, %", *map(str.capitalize, GAP_WORDS.values())], rows)


def _plots(trained: TrainedLinks, columns: dict[str, DecisionMeasures]) -> list[Plot]:
    settings, batch, chosen = trained.model.settings, trained.fit.batch, trained.fit.solution
    rates = dict.fromkeys([*CRITERIA[settings.criterion], *CRITERIA["both"]])
    plots: list[Plot] = [plot for rate in rates for plot in pictures.rates(columns, rate, "pair")]
    if batch and chosen and settings.max_gap is not None:
        plots.append(
            pictures.rule_frontier(batch, settings.criterion, settings.max_gap, chosen, "pair")
        )
    return plots + pictures.drawing(trained.graph)
