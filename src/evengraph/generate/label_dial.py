"""The fairness dial for labels: the blind rule of `train`, written into the labels themselves.

A model that learns such labels leans against its own guess of the group, just as the rule would.
"""

from typing import NamedTuple

import numpy as np
import torch

from evengraph.decide.fitting import Batch, fit_rule, tightest_useful
from evengraph.decide.recalibrate import recalibrated
from evengraph.decide.rule import Rule, classes_of, worth_of
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.graph import Graph
from evengraph.methods.guesser import fit_guesser
from evengraph.methods.inputs import Reader

AIM = 0.002  # the gap to aim at; exactly 0 is out of reach with whole decisions


class _Views(NamedTuple):
    """What a model that learnt from a synthetic graph believes of some graph's nodes."""

    chances: Floats
    membership: Floats


def fit_tilt(
    synthetic: Graph,
    real: Graph,
    criterion: str,
    rng: np.random.Generator,
    device: torch.device,
) -> Rule | None:
    """The rule that makes a probe, trained on `synthetic`, fair on `real`.

    Both graphs use the same codes. None if there are not two groups and two classes to compare.
    """
    labels, groups = real.labels, real.groups.codes
    assert labels is not None
    views = _probe(synthetic, real, rng, device)
    if views is None:
        return None
    worth = worth_of(views.chances, labels.positive)
    outcomes = np.where(labels.known, labels.outcomes(labels.codes), -1)
    true_worth = recalibrated(worth, groups, outcomes)
    batch = Batch(real.ids, worth, true_worth, views.membership, groups, labels.positive, 0)
    if len(batch.bounded_groups) < 2:
        return None
    solution = fit_rule(batch, criterion, AIM)
    solution = solution or fit_rule(batch, criterion, tightest_useful(batch, criterion, AIM))
    return None if solution is None else solution.rule


def tilted(
    synthetic: Graph, rule: Rule, fairness: float, rng: np.random.Generator, device: torch.device
) -> Ints:
    """New labels, which differ from the old at as few nodes as the new chances allow."""
    labels = synthetic.labels
    assert labels is not None
    views = _probe(synthetic, synthetic, rng, device)
    if views is None:
        return labels.codes
    worth = worth_of(views.chances, labels.positive)
    # Near a tie, a lead of d in chance is a lead of 2d in log odds.
    after = worth * np.exp(-2 * fairness * rule.costs(worth, views.membership).clip(-10, 10))
    after /= after.sum(axis=1, keepdims=True)
    rows, old = np.arange(len(worth)), labels.outcomes(labels.codes)
    stays = rng.random(len(rows)) * worth[rows, old] <= after[rows, old]
    new = classes_of(_draw_from((after - worth).clip(0), rng), views.chances, labels.positive)
    return np.where(stays, labels.codes, new)


def completed(graph: Graph, rng: np.random.Generator, device: torch.device) -> Ints:
    """Likely labels for the nodes without one, whose edges still depend on their outcome."""
    labels = graph.labels
    assert labels is not None
    if labels.known.all() or not learnable(labels.codes):
        return labels.codes.clip(0) if labels.classes else labels.codes
    _, inputs = Reader.fit(graph, aware=True)
    classes = len(labels.classes)
    scorer = fit_guesser(inputs, labels.codes, classes, rng, device, neighbour_labels=True)
    guesses = _draw_from(scorer.chances(inputs, labels.codes, device), rng)
    return np.where(labels.known, labels.codes, guesses)


def _draw_from(weights: Floats, rng: np.random.Generator) -> Ints:
    """One column for each row, in proportion to its weights."""
    return (np.log(weights.clip(1e-30)) + rng.gumbel(size=weights.shape)).argmax(axis=1)


def learnable(codes: Ints) -> bool:
    return bool((np.bincount(codes[codes >= 0]) >= 5).sum() >= 2)


def _probe(
    taught: Graph, asked: Graph, rng: np.random.Generator, device: torch.device
) -> _Views | None:
    labels, groups = taught.labels, taught.groups
    assert labels is not None
    if not (learnable(labels.codes) and learnable(groups.codes)):
        return None
    reader, inputs = Reader.fit(taught, aware=False)
    scorers = (
        fit_guesser(inputs, labels.codes, len(labels.classes), rng, device),
        fit_guesser(inputs, groups.codes, len(groups), rng, device),
    )
    inputs = inputs if asked is taught else reader.read(asked)
    return _Views(*(scorer.guess(inputs, device) for scorer in scorers))
