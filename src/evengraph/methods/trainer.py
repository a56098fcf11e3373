"""The one trainer for node decisions: transforms, a scorer, then a rule."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from evengraph.decide.fitting import Batch, Solution, large_groups, solved
from evengraph.decide.recalibrate import recalibrated
from evengraph.decide.rule import Rule, likeliest, worth_of
from evengraph.errors import InputError
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.graph import Graph
from evengraph.graph.labels import Labels
from evengraph.graph.splits import TEST, Split, parts_in
from evengraph.methods.guesser import fit_guesser
from evengraph.methods.inputs import Reader
from evengraph.methods.learner import Problem
from evengraph.methods.node_model import NodeModel, Settings, visible_labels
from evengraph.methods.recipe import Recipe
from evengraph.methods.scorer import choose_scorer, held_out_chances

LEAST_LABELS = 10


@dataclass(frozen=True, eq=False)
class NodeFit:
    """A model, and what training learnt about its own graph."""

    model: NodeModel
    chances: Floats  # out of fold wherever a fold held the node out
    tested: Ints  # the nodes to report on: the user's test nodes, or else those of the folds
    own_test: bool
    batch_rows: Ints  # the nodes that a rule is fitted on
    transformed: bool  # whether the folds were scored on a changed graph
    membership: Floats | None = None
    batch: Batch | None = None
    solution: Solution | None = None

    def decisions(self, graph: Graph, rule: Rule | None) -> Ints:
        if rule is None or self.membership is None:
            return likeliest(self.chances, self.model.positive)
        return rule.decide(self.chances, self.membership, graph.ids)


def fit_nodes(graph: Graph, recipe: Recipe, settings: Settings, device: torch.device) -> NodeFit:
    recipe.require("node")
    graph.groups.require_two()
    if graph.labels is None:
        raise InputError("Training needs an outcome to learn. Name its column with --label.")
    rng = np.random.default_rng(settings.seed)
    labels = replace(graph.labels, codes=visible_labels(graph, settings.split))
    split, test = _split(graph, labels, settings.split, rng)
    split = Split(split.folds[:1]) if recipe.alone else split
    graph = replace(graph, labels=labels)

    taught = graph
    for transform in recipe.transforms:
        taught = transform(taught, rng)
    if len(taught) != len(graph):
        raise InputError(
            "A recipe's transform must keep every node. To train on samples of the nodes, use "
            "the method 'sample-nodes' or 'fairaug'."
        )
    guessing = settings.max_gap is not None and not (settings.aware or recipe.needs_groups)
    reader, inputs = Reader.fit(
        taught,
        aware=settings.aware,
        needs_groups=recipe.needs_groups,
        views_only=recipe.alone and not guessing,
    )
    settings = replace(settings, aware=settings.aware or recipe.needs_groups)
    problem = Problem(
        inputs, labels.codes, len(labels.classes), graph.groups.codes, split, settings.seed, device
    )
    problem = replace(
        problem, penalties=recipe.penalties, positive=labels.positive, blended=not recipe.alone
    )
    paths = [learner.fit(problem) for learner in recipe.learners]
    scorer = choose_scorer(paths, problem)
    inputs = reader.read(graph) if recipe.transforms else inputs
    if len(split.held) < len(graph):
        chances = scorer.chances(inputs, labels.codes, device)
    else:
        chances = np.empty((len(graph), len(labels.classes)))
    chances[split.held] = held_out_chances(paths, problem)

    model = NodeModel(
        settings, graph.roles, graph.groups.names, labels.classes, labels.positive, reader, scorer
    )
    rows = _batch_rows(graph, labels, split, test)
    fit = NodeFit(
        model,
        chances,
        test if len(test) else split.held,
        len(test) > 0,
        rows,
        bool(recipe.transforms),
    )
    if settings.max_gap is None or len(large_groups(graph.groups.codes[rows])) < 2:
        return fit
    if guessing:
        model = replace(
            model, guesser=fit_guesser(inputs, graph.groups.codes, len(graph.groups), rng, device)
        )
    membership = model.membership(graph, inputs, device)
    outcomes = np.full(len(graph), -1)
    outcomes[split.held] = labels.outcomes(labels.codes[split.held])
    worth, groups = worth_of(chances, labels.positive), graph.groups.codes
    true_worth = recalibrated(worth, groups, outcomes)
    batch = Batch(graph.ids, worth, true_worth, membership, groups, labels.positive, settings.seed)
    batch = batch.among(rows)
    hint = " A rule that reads the group (--aware) can often do better." * guessing
    solution = solved(batch, settings.criterion, settings.max_gap, hint)
    model = replace(model, rule=solution.rule)
    return replace(fit, model=model, membership=membership, batch=batch, solution=solution)


def _split(
    graph: Graph, labels: Labels, column: str | None, rng: np.random.Generator
) -> tuple[Split, Ints]:
    """The folds, and the labelled nodes that the user keeps for testing."""
    assert graph.labels is not None
    if column is None:
        split, test = Split.crossed(labels.codes, np.flatnonzero(labels.known), rng), []
    else:
        parts = parts_in(graph.nodes[column])
        split = Split.given(labels.codes, parts, rng)
        test = np.flatnonzero((parts == TEST) & graph.labels.known).tolist()
    taught = np.unique(np.concatenate([fold.train for fold in split.folds]))
    counts = np.bincount(labels.outcomes(labels.codes[taught]))
    if len(taught) < LEAST_LABELS or (counts >= 2).sum() < 2:
        where = f" marked train in '{column}'" if column else ""
        raise InputError(
            f"Label '{graph.roles.label}' has {len(taught):,} labelled nodes{where}, in "
            f"{np.count_nonzero(counts)} of its classes. Training needs at least {LEAST_LABELS}, "
            "with two or more in each of two classes. Label more nodes."
        )
    return split, np.array(test, int)


def _batch_rows(graph: Graph, labels: Labels, split: Split, test: Ints) -> Ints:
    """The nodes to decide. If they are too few to bound anything, others join, but no test node."""
    allowed = np.delete(np.arange(len(graph)), test)
    undecided = allowed[~labels.known[allowed]]
    choices = undecided, np.union1d(undecided, split.held)
    enough = (rows for rows in choices if len(large_groups(graph.groups.codes[rows])) >= 2)
    return next(enough, allowed)
