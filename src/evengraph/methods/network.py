"""The graph network, from few epochs to many."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from evengraph.graph.arrays import Floats
from evengraph.graph.edges import normalised_matrix
from evengraph.methods.inputs import Inputs
from evengraph.methods.learner import Problem, Stages
from evengraph.nn import Aggregation, GraphNetwork, Training, fit
from evengraph.nn.runtime import load_weights, seeded, weights_of

_TRAINING = Training(steps=150, rate=0.02, check_every=5, patience=3)


@dataclass(frozen=True, eq=False)
class FittedNetwork:
    kind: ClassVar[str] = "network"
    reads_labels: ClassVar[bool] = False
    shape: dict[str, int]  # the arguments of GraphNetwork
    folds: list[dict[str, Floats]]

    @torch.no_grad()
    def logits(self, inputs: Inputs, table: Floats, device: torch.device) -> Floats:
        with seeded(0, device):  # building a module draws random numbers
            network = GraphNetwork(**self.shape).to(device)
        arguments = _on_device(inputs, device)
        logits = [load_weights(network, weights)(*arguments) for weights in self.folds]
        return torch.stack(logits).mean(dim=0).cpu().numpy()

    def state(self) -> dict[str, Any]:
        return vars(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


@dataclass(frozen=True)
class Network:
    """It reads no labels, so it holds up on a graph that has none."""

    width: int = 32
    training: Training = _TRAINING
    ridge: float = 0.1  # against the summed loss, so it fades as labels grow

    def fit(self, problem: Problem) -> Stages:
        device, folds = problem.device, problem.split.folds
        arguments = _on_device(problem.inputs, device)
        codes = torch.as_tensor(problem.codes, device=device)
        taught = [torch.as_tensor(fold.train, device=device) for fold in folds]
        shape = {"inputs": arguments[0].shape[1], "classes": problem.classes, "width": self.width}
        stages = Stages.of(problem)

        def fold_loss(network: nn.Module, rows: Tensor) -> Tensor:
            logits = network(*arguments)
            size = sum(one.square().sum() for one in network.parameters() if one.ndim > 1)
            total = nn.functional.cross_entropy(logits.index_select(0, rows), codes[rows])
            total = total + self.ridge * size / len(rows)
            return sum((penalty(logits, problem) for penalty in problem.penalties), total)

        def loss() -> Tensor:
            return torch.stack(list(map(fold_loss, networks, taught, strict=True))).sum()

        def check() -> float:
            logits = [
                network(*arguments).cpu().numpy()[fold.held]
                for network, fold in zip(networks, folds, strict=True)
            ]
            return stages.add(
                logits, partial(FittedNetwork, shape, list(map(weights_of, networks)))
            )

        with seeded(problem.seed, device):
            networks = [GraphNetwork(**shape).to(device) for _ in folds]
            for network in networks:
                network.output.own.bias.data.copy_(torch.from_numpy(np.log(problem.prior)))
            fit(nn.ModuleList(networks), loss, check, self.training, "Graph network")
        return stages


def _on_device(inputs: Inputs, device: torch.device) -> tuple[Tensor, Aggregation]:
    aggregate = Aggregation(normalised_matrix(inputs.adjacency), device, symmetric=True)
    return torch.as_tensor(inputs.matrix, device=device), aggregate
