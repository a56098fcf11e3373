"""The fairness dial for labels: the blind rule of `train`, written into the labels themselves.

A model that learns such labels leans against its own guess of the group, just as the rule would.
"""

from dataclasses import replace

import numpy as np
import torch

from evengraph.decide.fitting import Batch, fit_rule, tightest_useful
from evengraph.decide.recalibrate import recalibrated
from evengraph.decide.rule import Rule, classes_of, worth_of
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.graph import Graph
from evengraph.methods.guesser import fit_guesser, learnable
from evengraph.methods.inputs import Reader

_AIM = 0.002  # the gap to aim at; exactly 0 is out of reach with whole decisions


class _Probe:
    """Small models that learn the group and the label from a synthetic graph."""

    def __init__(self, graph: Graph, rng: np.random.Generator, device: torch.device) -> None:
        assert graph.labels is not None
        self.labels, self.rng, self.device = graph.labels, rng, device
        self.reader, self.inputs = Reader.fit(graph, aware=False)
        self.of_group = fit_guesser(self.inputs, graph.groups.codes, len(graph.groups), rng, device)
        self.learn(self.labels.codes)

    def learn(self, codes: Ints) -> None:
        classes = len(self.labels.classes)
        self.of_label = fit_guesser(self.inputs, codes, classes, self.rng, self.device)

    def rule_for(self, real: Graph, criterion: str) -> Rule | None:
        """The rule that would make the probe fair on the real graph."""
        labels, groups, inputs = real.labels, real.groups.codes, self.reader.read(real)
        assert labels is not None
        worth = worth_of(self.of_label.guess(inputs, self.device), labels.positive)
        outcomes = np.where(labels.known, labels.outcomes(labels.codes), -1)
        true_worth = recalibrated(worth, groups, outcomes)
        membership = self.of_group.guess(inputs, self.device)
        batch = Batch(real.ids, worth, true_worth, membership, groups, labels.positive, 0)
        if len(batch.bounded_groups) < 2:
            return None
        solution = fit_rule(batch, criterion, _AIM)
        solution = solution or fit_rule(batch, criterion, tightest_useful(batch, criterion, _AIM))
        return None if solution is None else solution.rule

    def tilted(self, rule: Rule, fairness: float) -> Ints:
        """New labels, which differ from the old at as few nodes as the new chances allow."""
        labels, chances = self.labels, self.of_label.guess(self.inputs, self.device)
        worth = worth_of(chances, labels.positive)
        costs = rule.costs(worth, self.of_group.guess(self.inputs, self.device))
        # Near a tie, a lead of d in chance is a lead of 2d in log odds.
        after = worth * np.exp(-2 * fairness * costs.clip(-10, 10))
        after /= after.sum(axis=1, keepdims=True)
        rows, old = np.arange(len(worth)), labels.outcomes(labels.codes)
        stays = self.rng.random(len(rows)) * worth[rows, old] <= after[rows, old]
        new = classes_of(_draw_from((after - worth).clip(0), self.rng), chances, labels.positive)
        return np.where(stays, labels.codes, new)


def fit_tilt(
    synthetic: Graph, real: Graph, criterion: str, rng: np.random.Generator, device: torch.device
) -> Rule | None:
    """The rule whose tilt makes a model that learns from `synthetic` fair on `real`.

    Both graphs use the same codes. None if there are not two groups and two classes to compare.
    """
    if not _comparable(synthetic):
        return None
    probe = _Probe(synthetic, rng, device)
    if (rule := probe.rule_for(real, criterion)) is None:
        return None
    # A model learns only most of a tilt, so what it still needs afterwards is added.
    if not learnable(codes := probe.tilted(rule, 1.0)):
        return rule
    probe.learn(codes)
    rest = probe.rule_for(real, criterion)
    return rule if rest is None else replace(rule, prices=rule.prices + rest.prices)


def tilted(
    synthetic: Graph, rule: Rule, fairness: float, rng: np.random.Generator, device: torch.device
) -> Ints | None:
    return _Probe(synthetic, rng, device).tilted(rule, fairness) if _comparable(synthetic) else None


def completed(graph: Graph, rng: np.random.Generator, device: torch.device) -> Ints:
    """Likely labels for the nodes without one, whose edges still depend on their outcome."""
    labels = graph.labels
    assert labels is not None
    if labels.known.all() or not labels.classes:
        return labels.codes
    _, inputs = Reader.fit(graph, aware=True)
    classes = len(labels.classes)
    scorer = fit_guesser(inputs, labels.codes, classes, rng, device, neighbour_labels=True)
    guesses = _draw_from(scorer.chances(inputs, labels.codes, device), rng)
    return np.where(labels.known, labels.codes, guesses)


def _comparable(graph: Graph) -> bool:
    labels = graph.labels
    return labels is not None and learnable(labels.codes) and learnable(graph.groups.codes)


def _draw_from(weights: Floats, rng: np.random.Generator) -> Ints:
    """One column for each row, in proportion to its weights."""
    return (np.log(weights.clip(1e-30)) + rng.gumbel(size=weights.shape)).argmax(axis=1)
