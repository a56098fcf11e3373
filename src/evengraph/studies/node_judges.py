"""Ordinary node models that learn from one graph and are scored on the real one."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch

from evengraph.decide.rule import likeliest, worth_of
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.measure.decisions import DecisionMeasures, measure_decisions
from evengraph.methods.guesser import fit_guesser
from evengraph.methods.inputs import Reader
from evengraph.methods.learner import Learner
from evengraph.methods.network import Network
from evengraph.methods.trees import Trees
from evengraph.nn import Training

_LEARNERS: dict[str, Learner] = {"graph network": Network(), "boosted trees": Trees()}
_UNTRAINED = Network(training=Training(steps=1, rate=0.0))


@dataclass(frozen=True, eq=False)
class NodeTrial:
    """The models read no labels when they decide, so all teachers are on equal terms."""

    task: ClassVar[str] = "node"
    models: ClassVar[tuple[str, ...]] = tuple(_LEARNERS)

    real: Graph
    test: Ints
    seed: int
    device: torch.device

    @property
    def teacher(self) -> Graph:
        """The real graph without its test labels."""
        labels = self.real.labels
        assert labels is not None
        codes = labels.codes.copy()
        codes[self.test] = -1
        return replace(self.real, labels=replace(labels, codes=codes))

    def score(self, model: str, teacher: Graph, *, trained: bool = True) -> Judged:
        labels, rng = self.real.labels, np.random.default_rng(self.seed)
        assert labels is not None
        assert teacher.labels is not None
        reader, inputs = Reader.fit(teacher, aware=False)
        learners = (_LEARNERS[model] if trained else _UNTRAINED,)
        scorer = fit_guesser(
            inputs, teacher.labels.codes, len(labels.classes), rng, self.device, learners=learners
        )
        chances = scorer.guess(reader.read(self.real), self.device)[self.test]
        decisions, scores = likeliest(chances, labels.positive), worth_of(chances, labels.positive)
        return Judged(
            measure_decisions(
                self.real.groups, labels, self.test, decisions, scores[:, 1], self.seed
            )
        )


@dataclass(frozen=True)
class Judged:
    measures: DecisionMeasures
    score_gaps: tuple[float, float] | None = None  # of links: among all pairs, and true edges
