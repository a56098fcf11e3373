"""What a scorer is made of: learners that fit every fold, stage by stage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import torch
from scipy.special import log_softmax

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.splits import Split
from evengraph.methods.inputs import Inputs

type Penalty = Callable[[torch.Tensor, Problem], torch.Tensor]
"""A term that is added to a network's loss, given every node's logits."""


@dataclass(frozen=True, eq=False)
class Problem:
    """One thing to predict. Test labels are not in it, so nothing can learn from them."""

    inputs: Inputs
    codes: Ints  # each node's class, or -1
    classes: int
    groups: Ints  # for penalties
    split: Split
    seed: int
    device: torch.device
    penalties: Sequence[Penalty] = ()
    neighbour_labels: bool = True  # whether the neighbours' classes are known when predicting
    positive: int | None = None  # the positive class, if there is one
    blended: bool = True  # else there is one learner, whose chances are taken as they are

    @cached_property
    def prior(self) -> Floats:
        counts = np.bincount(self.codes[self.codes >= 0], minlength=self.classes) + 0.5
        return counts / counts.sum()

    def seen_in(self, train: Ints) -> Ints:
        """The labels that neighbours may see while the nodes `train` teach."""
        seen = np.full(len(self.codes), -1)
        if self.neighbour_labels:
            seen[train] = self.codes[train]
        return seen

    @cached_property
    def tables(self) -> list[tuple[Floats, Floats]]:
        """Each fold's training and held-out rows. Neither shows a label of the held-out nodes."""
        tables = []
        for train, held in self.split.folds:
            rows = np.concatenate([train, held])
            both = self.inputs.with_labels(rows, self.seen_in(train), self.prior)
            tables.append((both[: len(train)], both[len(train) :]))
        return tables


class Fitted(Protocol):
    """The folds' models at one stage. Their logits are averaged."""

    kind: ClassVar[str]
    reads_labels: ClassVar[bool]  # those of the neighbours

    def logits(self, inputs: Inputs, table: Floats, device: torch.device) -> Floats:
        """For every node. `table` is the matrix of `inputs` with the neighbours' labels."""

    def state(self) -> dict[str, Any]: ...

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self: ...


@dataclass
class Stages:
    """A learner's path from simple to flexible, with the out-of-fold logits at each stage."""

    truth: Ints
    logits: list[Floats] = field(default_factory=list)
    losses: list[Floats] = field(default_factory=list)  # of each held-out node
    models: list[Callable[[], Fitted]] = field(default_factory=list)
    choose: Callable[[Mask], int | None] | None = None  # a learner's own choice of stage

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls(problem.codes[problem.split.held])

    def add(
        self, by_fold: Sequence[Floats], model: Callable[[], Fitted], penalty: float = 0.0
    ) -> float:
        """Records a stage, and returns its mean loss. `penalty` is added to every node's."""
        logits = log_softmax(np.concatenate(by_fold), axis=1).astype(np.float32)
        self.logits.append(logits)
        self.losses.append(penalty - logits[np.arange(len(logits)), self.truth])
        self.models.append(model)
        return float(self.losses[-1].mean())

    def best(self, judges: Mask) -> int:
        """The stage that the held-out nodes `judges` prefer."""
        chosen = self.choose(judges) if self.choose else None
        return (
            int(np.argmin([loss[judges].sum() for loss in self.losses]))
            if chosen is None
            else chosen
        )

    def stalled(self, patience: int) -> bool:
        """Whether the last stages gained nothing worth their time."""
        means = [float(loss.mean()) for loss in self.losses]
        return len(means) > patience and min(means[-patience:]) > min(means[:-patience]) - 1e-4


class Learner(Protocol):
    def fit(self, problem: Problem) -> Stages: ...


def two_sided(scores: Floats) -> Floats:
    """Logits for every class, from a library that gives a two-class model one score."""
    scores = scores.reshape(len(scores), -1)
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores
