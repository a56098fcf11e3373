"""The one trainer for links: hide edges, fit a scorer, then a rule."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.special import expit, log_expit

from evengraph.decide.fitting import Batch, Solution, fit_rule, solved
from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Mask, one_hot
from evengraph.graph.descent import descend
from evengraph.graph.edge_splits import EdgeSplit
from evengraph.graph.graph import Graph
from evengraph.measure.gaps import FEW
from evengraph.measure.links import sides_of
from evengraph.methods.links.boosted import BoostedLinks
from evengraph.methods.links.learner import LinkFit, LinkLearner, LinkProblem, Trial
from evengraph.methods.links.model import LinkModel, LinkSettings, pair_ids
from evengraph.methods.links.paths import effort_for
from evengraph.methods.links.pools import Queries
from evengraph.methods.links.profiles import Profiler
from evengraph.methods.named_links import NamedLinks
from evengraph.methods.recipe import Recipe


@dataclass(frozen=True, eq=False)
class LinkTraining:
    """A model, and what training learnt about its own graph."""

    model: LinkModel
    validation: LinkFit
    test: Trial
    test_logits: Floats
    batch: Batch | None = None
    solution: Solution | None = None


def fit_links(
    graph: Graph, recipe: Recipe, settings: LinkSettings, device: torch.device
) -> LinkTraining:
    recipe.require("link")
    graph.groups.require_two()
    if not 0 < settings.prior < 1:
        raise InputError(
            f"--prior {settings.prior:g} is not between 0 and 1. It is the share of true edges "
            "among the pairs that will be asked about."
        )
    rng = np.random.default_rng(settings.seed)
    split = EdgeSplit.of(graph, rng, settings.time, settings.split)
    graph = replace(graph, labels=None)
    profiler, profiles = Profiler.fit(graph, rng)
    problem = LinkProblem(graph, profiles, split.folds, settings.seed, device)
    fit = _learner(recipe).fit(problem)

    test = Trial.of(graph, profiles, split.test)
    logits_of = fit.scorer.on(test.scene, device)
    list_logits_of = fit.ranker.on(test.scene, device) if fit.ranker else logits_of
    # One end of each edge, so that the lists are independent and their intervals hold.
    queries = Queries.of(test.scene, rng.permuted(test.pairs[test.truth], axis=1), 1, rng)
    model = LinkModel(
        settings,
        graph.roles,
        graph.groups.names,
        profiler,
        fit.scorer,
        fit.ranker,
        _calibration(fit.logits, fit.truth),
        fit.own_scores,
        recipe.needs_groups,
        effort_for(len(graph)),
        fit.lists,
        queries.tried(list_logits_of(queries.pairs)),
    )
    training = LinkTraining(model, fit, test, logits_of(test.pairs))
    sides = sides_of(graph.groups.codes, *fit.pairs.T)
    if settings.max_gap is None or one_hot(sides[fit.truth], 2).sum(axis=0).min() < FEW:
        return training
    # Held-out pairs have labels, so their true rates need no estimate.
    batch = Batch(
        pair_ids(graph, fit.pairs),
        model.chances(fit.logits),
        one_hot(fit.truth.astype(int), 2),
        one_hot(sides, 2),
        sides,
        1,
        settings.seed,
        _weights(fit.truth, settings.prior),
    )
    asked = batch, settings.criterion, settings.max_gap
    solution = cautious_rule(*asked) or solved(*asked)
    return replace(
        training, model=replace(model, rule=solution.rule), batch=batch, solution=solution
    )


def cautious_rule(batch: Batch, criterion: str, max_gap: float) -> Solution | None:
    """A rule right on the bound would break it on half of all later batches.

    So it aims inside by about a standard error of the rates, and by half the bound at most.
    """
    edges = batch.true_worth[:, 1] @ batch.membership
    aim = max(max_gap - 0.25 * float(np.sqrt((1 / edges).sum())), max_gap / 2)
    found = fit_rule(batch, criterion, aim)
    return found if found and found.within_bound else fit_rule(batch, criterion, max_gap)


def _learner(recipe: Recipe) -> LinkLearner:
    if recipe.method is not None and recipe.alone:
        return NamedLinks(recipe.method)
    if recipe.name not in ("auto", "plain") or recipe.transforms or recipe.penalties:
        raise InputError(
            f"Method '{recipe.name}' is only for nodes: the default link scorer counts paths, so "
            "it must learn on the graph as it is. Use auto or plain alone, or a named network."
        )
    return BoostedLinks()


def _weights(truth: Mask, prior: float) -> Floats:
    """Makes the edges the share `prior` of the pairs."""
    return np.where(truth, prior / truth.mean(), (1 - prior) / (1 - truth.mean()))


def _calibration(logits: Floats, truth: Mask) -> tuple[float, float]:
    """Platt's slope and offset. A weak pull toward no change steadies them on a few pairs."""
    design, weights = np.column_stack([logits, np.ones(len(logits))]), _weights(truth, 0.5)
    signs, start = np.where(truth, 1, -1), np.array([1.0, 0.0])

    def objective(values: Floats) -> tuple[float, Floats]:
        margins, moved = signs * (design @ values), values - start
        slope = moved / 10 - (weights * signs * expit(-margins)) @ design
        return moved @ moved / 20 - weights @ log_expit(margins), slope

    bounds = [(1e-3, None), (None, None)]
    slope, offset = descend(objective, start, bounds=bounds)
    return float(slope), float(offset)
