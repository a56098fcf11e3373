"""A training run as a document."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from evengraph.decide.fitting import Solution
from evengraph.errors import listing
from evengraph.measure.criteria import CRITERIA, GAP_WORDS
from evengraph.measure.decisions import DecisionMeasures
from evengraph.measure.gaps import FEW
from evengraph.methods.node_model import NodeModel
from evengraph.report import decisions, pictures
from evengraph.report.document import Document, Grid, Later, Plot, Section
from evengraph.report.figures import bound_in_points, counted, percent, points
from evengraph.report.graph import graph_section, leak_sentence
from evengraph.report.terms import terms_section

if TYPE_CHECKING:
    from evengraph.studies.trained_nodes import Trained


def document(trained: Trained) -> Document:
    model, solution = trained.model, trained.fit.solution
    columns = {"This model": trained.held_out}
    if solution is not None:
        columns["With no rule"] = trained.plain
    source = (
        "test nodes, which no choice was based on"
        if trained.fit.own_test
        else "labelled nodes, each scored by a model that did not learn from it"
    )
    blocks = [
        f"Measured on {trained.held_out.decided:,} {source}.",
        decisions.comparison(columns),
        *decisions.group_rates(trained.held_out),
    ]
    if _flattered(trained):
        blocks.append(
            "The rule was fitted on these same nodes, so their gaps flatter it. For an independent "
            "test, mark test nodes with --split."
        )
    sections = [
        Section("At a glance", [Later(lambda: _plots(trained, columns))]),
        terms_section(),
        graph_section(trained.graph),
        Section("On held-out nodes", blocks),
    ]
    if solution is not None:
        sections.append(_rule(trained))
    title = f"Decisions on {model.roles.label}, by method {model.settings.method}"
    return Document(title, list(_findings(trained)), sections, _headline(trained))


def _flattered(trained: Trained) -> bool:
    fit = trained.fit
    return fit.solution is not None and bool(np.isin(fit.tested, fit.batch_rows).any())


def _headline(trained: Trained) -> str:
    held_out, plain, solution = trained.held_out, trained.plain, trained.fit.solution
    if trained.leaks:
        column = trained.leaks[0].column
        return f"Do not trust these figures yet: column '{column}' seems to give the outcome away."
    if held_out.constant:
        return decisions.headline(held_out)
    accuracy = (
        f"The model is right {percent(held_out.accuracy.value)} of the time, where one decision "
        f"for all would reach {percent(held_out.majority_rate)}."
    )
    rates = CRITERIA[trained.model.settings.criterion]
    if solution is None or not all(held_out.gap(rate).defined for rate in rates):
        return f"{accuracy} {decisions.headline(held_out)}"
    gap, before = (points(max(one.gap(rate).value for rate in rates)) for one in (held_out, plain))
    caveats = "" if solution.within_bound else " The rule could not reach the bound."
    if _flattered(trained):
        caveats += " On new cases the gap may be larger."
    return (
        f"{accuracy} The groups are {gap} points apart. Without the fairness rule it is right "
        f"{percent(plain.accuracy.value)} of the time, and they are {before} apart.{caveats}"
    )


def _plots(trained: Trained, columns: dict[str, DecisionMeasures]) -> list[Plot]:
    settings, fit = trained.model.settings, trained.fit
    rates = dict.fromkeys([*CRITERIA[settings.criterion], *CRITERIA["both"]])
    plots: list[Plot] = [plot for rate in rates for plot in pictures.rates(columns, rate)]
    if fit.solution is not None and fit.batch is not None and settings.max_gap is not None:
        plots.append(
            pictures.rule_frontier(fit.batch, settings.criterion, settings.max_gap, fit.solution)
        )
    return plots + pictures.drawing(trained.graph)


def blindness_sentence(model: NodeModel) -> str:
    columns = listing(model.roles.sensitive)
    if model.settings.aware:
        return f"The model is aware: it reads {columns} to decide. Check that the law allows that."
    return f"The model is blind: it decides without {columns}, though it leans on proxies of it."


def _findings(trained: Trained) -> Iterator[str]:
    held_out, settings = trained.held_out, trained.model.settings
    yield from (leak_sentence(leak, trained.graph) for leak in trained.leaks[:3])
    yield from decisions.constant_sentences(held_out)
    yield decisions.utility_sentence(held_out)
    if trained.fit.solution is not None:
        yield _bound_sentence(trained, trained.fit.solution)
        if trained.unbounded_groups:
            yield (
                f"The bound leaves out {listing(trained.unbounded_groups)}, with under {FEW} nodes "
                "to decide. The held-out gaps still count every group."
            )
    elif settings.max_gap is None:
        yield "No bound was applied. Use --method auto, or --max-gap, for decisions within one."
    else:
        yield (
            f"No bound could be applied: that takes two groups of {FEW} or more nodes, and the "
            f"groups here are {listing(trained.unbounded_groups)}."
        )
    for rate in CRITERIA[settings.criterion]:
        yield f"On held-out nodes: {decisions.gap_sentence(held_out, rate)}"
    if trained.fit.transformed and not trained.fit.own_test:
        yield (
            "Those figures are for the changed graph that it learnt from, and it decides on the "
            "graph as it is. To measure that, mark test nodes with --split."
        )
    yield blindness_sentence(trained.model)


def _bound_sentence(trained: Trained, solution: Solution) -> str:
    gaps = " and ".join(
        f"the {GAP_WORDS[rate]} is {'' if rate == 'selection' else 'an estimated '}{points(gap)}"
        for rate, gap in solution.gaps.items()
    )
    changed = sum(group["changed"] for group in trained.changed.values())
    bound = bound_in_points(trained.model.settings.max_gap or 0)
    standing = f"within {bound}"
    if not solution.within_bound:
        standing = (
            f"above {bound}. Groups of these sizes show such a gap by chance, and the rule cannot "
            "tell them apart well enough to remove it"
        )
    return (
        f"On the {len(trained.fit.batch_rows):,} nodes that the rule was fitted on, {gaps} points, "
        f"{standing}. The rule changed {counted(changed, 'decision')}; without it, held-out "
        f"accuracy is {percent(trained.plain.accuracy.value)}."
    )


def _rule(trained: Trained) -> Section:
    kinds = next(iter(trained.changed.values()))
    changes = Grid(
        ["Group", *(kind.replace("_", " ").capitalize() for kind in kinds)],
        [[name, *(f"{n:,}" for n in row.values())] for name, row in trained.changed.items()],
    )
    rows = []
    for name, cost in trained.costs.items():
        name += " (chosen)" if name == trained.model.settings.criterion else ""
        figures = cost and [percent(cost.expected_accuracy), f"{cost.changed:,}"]
        rows.append([name, *(figures or ["no useful rule", ""])])
    costs = Grid(["Criterion", "Expected accuracy", "Decisions changed"], rows)
    return Section("What the rule changed", [changes, "Each criterion at the same bound:", costs])
