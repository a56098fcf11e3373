"""A named method as a learner of links. A pair's logit is the dot product of its ends' vectors."""

from dataclasses import dataclass, replace
from math import inf
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from evengraph.graph.arrays import Floats, Ints
from evengraph.io.store import State
from evengraph.methods.inputs import Reader
from evengraph.methods.joining import Method
from evengraph.methods.links.learner import LinkFit, LinkProblem, PairLogits, Trial
from evengraph.methods.links.scene import Scene
from evengraph.methods.teaching import Step, Taught, teach
from evengraph.nn.link_penalties import pair_dots

_PAIRS = 2**16  # at a time; a graph with more edges trains on a new sample of them in each step


@dataclass(frozen=True, eq=False)
class FittedNamedLinks:
    kind: ClassVar[str] = "named"
    reader: Reader
    taught: Taught

    def on(self, scene: Scene, device: torch.device) -> PairLogits:
        vectors = torch.from_numpy(self.taught.outputs(self.reader.view(scene.graph), device))

        def logits(pairs: Ints) -> Floats:
            return _logits(vectors, torch.tensor(pairs.T, dtype=torch.long)).numpy()

        return logits

    def state(self) -> State:
        return {"reader": self.reader.state(), "taught": self.taught.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Reader.from_state(state["reader"]), Taught.from_state(state["taught"]))


@dataclass(frozen=True)
class NamedLinks:
    method: Method

    def fit(self, problem: LinkProblem) -> LinkFit:
        graph, method, device = problem.validation.scene.graph, self.method, problem.device
        reader, inputs = Reader.fit(
            graph, aware=False, needs_groups=method.needs_groups, views_only=True
        )
        view = replace(inputs.view(), groups=graph.groups.codes)
        objective = _Edges(problem.validation, device)
        teach(method, view, objective, classes=None, seed=problem.seed, device=device)
        assert objective.best is not None
        return problem.validated(FittedNamedLinks(reader, objective.best))


class _Edges:
    """Cross-entropy of the edges against as many fresh uniform pairs."""

    def __init__(self, trial: Trial, device: torch.device) -> None:
        self.edges, self.held = (
            torch.tensor(np.ascontiguousarray(pairs.T), dtype=torch.long, device=device)
            for pairs in (trial.scene.graph.pairs, trial.pairs)
        )
        self.truth = torch.tensor(trial.truth, device=device)
        self.anchors = np.arange(len(trial.scene.graph))
        self.least = inf
        self.best: Taught | None = None

    def loss(self, step: Step) -> Tensor:
        edges, device = self.edges, self.edges.device
        edges = step.scene.among(edges)
        if edges.shape[1] > _PAIRS:
            edges = edges[:, torch.randint(edges.shape[1], (_PAIRS,), device=device)]
        others = torch.randint_like(edges, len(step.outputs))
        logits = pair_dots(step.outputs, torch.cat([edges, others], dim=1))
        return _cross_entropy(*logits.tensor_split(2))

    def check(self, step: Step, penalty: float, taught: Taught) -> float:
        logits = _logits(step.outputs, self.held)
        loss = _cross_entropy(logits[self.truth], logits[~self.truth]).item() + penalty
        if loss < self.least:
            self.least, self.best = loss, taught
        return loss


def _cross_entropy(of_edges: Tensor, of_others: Tensor) -> Tensor:
    """The two kinds of pair count equally. A sampled view may hold none."""
    real, false = (
        nn.functional.softplus(one).sum() / max(len(one), 1) for one in (-of_edges, of_others)
    )
    return (real + false) / 2


def _logits(vectors: Tensor, pairs: Tensor) -> Tensor:
    return torch.cat([pair_dots(vectors, some) for some in pairs.split(_PAIRS, dim=1)])
