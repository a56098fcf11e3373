"""What a link scorer is made of: a learner, the folds that it learns from, and what it fits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
import torch

from evengraph.decide.ranking import TriedPools
from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.edge_splits import HeldOut, asked, visible
from evengraph.graph.graph import Graph
from evengraph.io.store import State
from evengraph.methods.links.pools import Queries, both_ways
from evengraph.methods.links.profiles import Profiles
from evengraph.methods.links.scene import Scene

type PairLogits = Callable[[Ints], Floats]
"""The logit of each of (n, 2) pairs of row numbers, the same whichever end comes first."""


class FittedLink(Protocol):
    kind: ClassVar[str]

    def on(self, scene: Scene, device: torch.device) -> PairLogits:
        """Reads a graph (`scene.graph`) once, to score any of its pairs. It may be a new one."""

    def state(self) -> State: ...

    @classmethod
    def from_state(cls, state: State) -> Self: ...


class Trial(NamedTuple):
    """A graph with some edges hidden, and pairs that ask about them."""

    scene: Scene  # `scene.graph` is all that may be read
    pairs: Ints
    truth: Mask

    @classmethod
    def of(cls, graph: Graph, profiles: Profiles, held: HeldOut) -> Self:
        return cls(Scene(visible(graph, held), profiles), *asked(graph, held))


@dataclass(frozen=True, eq=False)
class LinkFit:
    """A scorer, with its answers about edges that it did not learn from."""

    scorer: FittedLink
    ranker: FittedLink | None  # for lists, if that is another model
    pairs: Ints
    truth: Mask
    logits: Floats
    lists: TriedPools
    own_scores: bool  # whether users get the logits' sigmoid, and not a calibrated chance


@dataclass(frozen=True, eq=False)
class LinkProblem:
    """No trial shows or asks about a test edge, so nothing can learn from them."""

    _graph: Graph
    _profiles: Profiles
    _folds: Sequence[HeldOut]
    seed: int
    device: torch.device

    @property
    def fold_count(self) -> int:
        return len(self._folds)

    def trials(self) -> Iterator[Trial]:
        """One at a time, since each holds a graph."""
        return (Trial.of(self._graph, self._profiles, fold) for fold in self._folds)

    @cached_property
    def validation(self) -> Trial:
        """For a learner that fits once: it learns from this graph, and stops by these pairs."""
        return next(self.trials())

    def validated(self, fitted: FittedLink) -> LinkFit:
        """The fit of a model that learnt from `validation.scene.graph` alone."""
        scene, pairs, truth = self.validation
        logits_of = fitted.on(scene, self.device)
        queries = Queries.of(scene, both_ways(pairs[truth]), 1, np.random.default_rng(self.seed))
        lists = queries.tried(logits_of(queries.pairs))
        return LinkFit(fitted, None, pairs, truth, logits_of(pairs), lists, own_scores=True)


class LinkLearner(Protocol):
    def fit(self, problem: LinkProblem) -> LinkFit: ...
