"""The graph network, from few epochs to many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from evengraph.graph.arrays import Floats, Ints, Matrix
from evengraph.graph.edges import normalised_matrix
from evengraph.graph.neighbours import random_neighbours
from evengraph.methods.inputs import Inputs
from evengraph.methods.learner import Problem, Stages
from evengraph.nn import Aggregation, GraphNetwork, Training, fit
from evengraph.nn.runtime import fits_whole, load_weights, seeded, weights_of
from evengraph.nn.sharing import shared_mean

_TRAINING = Training(steps=150, rate=0.02, check_every=5, patience=3)
_SAMPLED = Training(steps=450, rate=0.015, check_every=75, patience=2, averaged=40, shared=True)
_BATCH, _FAN = 512, 8
_MANY_NODES = 60_000  # from here on, samples reach the same accuracy sooner on a CPU
_ROWS_AT_ONCE = 2**15

type _Fit = Callable[[GraphNetwork, Ints], Tensor]
"""A network's mean loss on the nodes that teach it."""


@dataclass(frozen=True, eq=False)
class FittedNetwork:
    kind: ClassVar[str] = "network"
    reads_labels: ClassVar[bool] = False
    shape: dict[str, int]  # the arguments of GraphNetwork
    folds: list[dict[str, Floats]]

    def logits(self, inputs: Inputs, table: Floats, device: torch.device) -> Floats:
        with seeded(0, device):  # building a module draws random numbers
            networks = [load_weights(GraphNetwork(**self.shape), one) for one in self.folds]
        networks = [network.to(device) for network in networks]
        return np.mean(_logits(networks, inputs, normalised_matrix(inputs.adjacency), device), 0)

    def state(self) -> dict[str, Any]:
        return vars(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


@dataclass(frozen=True)
class Network:
    """It reads no labels, so it holds up on a graph that has none."""

    width: int = 32
    training: Training = _TRAINING  # on the whole graph
    ridge: float = 0.1  # against the summed loss, so it fades as labels grow

    def fit(self, problem: Problem) -> Stages:
        device, folds, inputs = problem.device, problem.split.folds, problem.inputs
        matrix, sampled = normalised_matrix(inputs.adjacency), self._samples(problem)
        fit_of = (_on_samples if sampled else _on_whole)(problem, matrix)
        shape = {"inputs": inputs.matrix.shape[1], "classes": problem.classes, "width": self.width}
        stages = Stages.of(problem)

        def fold_loss(network: GraphNetwork, rows: Ints) -> Tensor:
            size = sum(one.square().sum() for one in network.parameters() if one.ndim > 1)
            return fit_of(network, rows) + self.ridge * size / len(rows)

        def loss() -> Tensor:
            taught = (fold.train for fold in folds)
            return torch.stack(list(map(fold_loss, networks, taught, strict=True))).sum()

        def check() -> float:
            found = zip(_logits(networks, inputs, matrix, device), folds, strict=True)
            model = partial(FittedNetwork, shape, list(map(weights_of, networks)))
            return stages.add([logits[fold.held] for logits, fold in found], model)

        with seeded(problem.seed, device):
            networks = [GraphNetwork(**shape).to(device) for _ in folds]
            for network in networks:
                network.output.own.bias.data.copy_(torch.from_numpy(np.log(problem.prior)))
            training = _SAMPLED if sampled else self.training
            fit(nn.ModuleList(networks), loss, check, training, "Graph network")
        return stages

    def _samples(self, problem: Problem) -> bool:
        if problem.penalties:  # they are given every node's logits
            return False
        size, device = len(problem.codes), problem.device
        need = 4 * (problem.inputs.matrix.size + 4 * size * self.width * len(problem.split.folds))
        return (size > _MANY_NODES and device.type == "cpu") or not fits_whole(need, device)


def _on_whole(problem: Problem, matrix: sp.csr_array) -> _Fit:
    device = problem.device
    inputs = _on_device(problem.inputs.matrix, device)
    aggregate = Aggregation(matrix, device, symmetric=True)
    codes = torch.as_tensor(problem.codes, device=device)

    def loss(network: GraphNetwork, taught: Ints) -> Tensor:
        logits, rows = network(inputs, aggregate), torch.as_tensor(taught, device=device)
        total = nn.functional.cross_entropy(logits.index_select(0, rows), codes[rows])
        return sum((penalty(logits, problem) for penalty in problem.penalties), total)

    return loss


def _on_samples(problem: Problem, matrix: sp.csr_array) -> _Fit:
    """A few neighbours stand for all, weighted so that the aggregate is right on average."""
    inputs, device, rng = problem.inputs, problem.device, np.random.default_rng(problem.seed)
    scale, degrees = np.sqrt(matrix.diagonal()), np.diff(inputs.adjacency.indptr)

    def loss(network: GraphNetwork, taught: Ints) -> Tensor:
        batch = taught[rng.integers(len(taught), size=_BATCH)]
        drawn = random_neighbours(inputs.adjacency, np.tile(batch, (_FAN, 1)), rng)
        nodes = np.vstack([batch, drawn])
        weights = scale[batch] * scale[nodes]
        weights[1:] *= degrees[batch] / _FAN

        def mean_over(part: slice) -> Tensor:
            shares = torch.as_tensor(weights[:, part, None], device=device)
            vectors = network.vectors(_on_device(inputs.matrix[nodes[:, part].ravel()], device))
            vectors = vectors.view(*shares.shape[:2], -1)
            output, codes = (
                network.output,
                torch.as_tensor(problem.codes[batch[part]], device=device),
            )
            logits = output.own(vectors[0]) + output.around((vectors * shares).sum(0))
            return nn.functional.cross_entropy(logits, codes)

        return shared_mean(mean_over, _BATCH)

    return loss


@torch.no_grad()
def _logits(
    networks: Sequence[GraphNetwork], inputs: Inputs, matrix: sp.csr_array, device: torch.device
) -> Floats:
    """[network, node, class]. The device holds only some nodes at a time."""
    parts = []
    for start in range(0, matrix.shape[0], _ROWS_AT_ONCE):
        rows = _on_device(inputs.matrix[start : start + _ROWS_AT_ONCE], device)
        hidden = ((network.output, network.vectors(rows)) for network in networks)
        both = [torch.stack([layer.own(found), layer.around(found)]) for layer, found in hidden]
        parts.append(torch.stack(both, dim=2).cpu().numpy())
    own, around = np.concatenate(parts, axis=1)
    return (own + (matrix @ around.reshape(len(own), -1)).reshape(own.shape)).swapaxes(0, 1)


def _on_device(matrix: Matrix, device: torch.device) -> Tensor | Aggregation:
    if sp.issparse(matrix):
        return Aggregation(matrix, device)
    return torch.as_tensor(matrix, device=device)
