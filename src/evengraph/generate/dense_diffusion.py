"""The published diffusion, in which every feature and every pair of nodes is a bit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import ceil

import scipy.sparse as sp
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from evengraph.generate.dense_networks import Denoiser, EdgeDenoiser, Noisy
from evengraph.generate.schedule import Schedule
from evengraph.graph.edges import adjacency_of
from evengraph.nn import Aggregation, Training, fit
from evengraph.nn.runtime import seeded
from evengraph.progress import track

SCHEDULE = Schedule(3)
_BATCH = 16_384  # pairs
_TRAINING = Training(decay=0.01, patience=20, max_norm=10, amsgrad=True)

type EdgePenalty = Callable[[Tensor, Tensor, Tensor], Tensor]
"""A term of the edge loss, given the nodes' vectors, a batch of pairs and its logits."""


@dataclass(frozen=True, eq=False)
class Bits:
    """A graph, clean or noisy."""

    features: Tensor  # [node, feature]
    edges: Tensor  # one for each of `pairs`
    pairs: Tensor  # [2, pair]: all of them, the smaller end first
    conditions: Tensor

    def at(self, level: int) -> Noisy:
        device, size = self.features.device, len(self.features)
        adjacency = adjacency_of(self.pairs[:, self.edges].T.cpu().numpy(), size)
        average = sp.diags_array(1 / adjacency.sum(axis=1).clip(1)) @ adjacency
        time = torch.full((1, 1), level / SCHEDULE.steps, device=device)
        return Noisy(time, self.features.float(), self.conditions, Aggregation(average, device))


class DenseDiffusion(nn.Module):
    frequencies: Tensor
    density: Tensor

    def __init__(self, bits: int, conditions: list[int], groups: int) -> None:
        super().__init__()
        self.features = Denoiser(bits, conditions, bits)
        self.edges = EdgeDenoiser(bits, conditions, groups)
        self.register_buffer("frequencies", torch.zeros(bits))
        self.register_buffer("density", torch.zeros(()))

    def learn(self, clean: Bits, penalty: EdgePenalty | None, epochs: int) -> None:
        """An epoch is one pass over all pairs, with the whole graph noised anew for each batch."""
        device, count = self.density.device, len(clean.edges)
        self.frequencies = clean.features.float().mean(dim=0).clamp(1e-6, 1 - 1e-6)
        self.density = (clean.edges.sum() / count).clamp(1e-9, 1 - 1e-6)
        steps = ceil(count / _BATCH)
        training = replace(_TRAINING, steps=epochs * steps, check_every=steps)

        def shuffled() -> Iterator[Tensor]:
            while True:
                yield from torch.randperm(count, device=device).split(_BATCH)

        def feature_loss(level: int, _: Tensor) -> Tensor:
            return cross_entropy(self.features(self._noised(clean, level)), clean.features.float())

        def edge_loss(level: int, batch: Tensor) -> Tensor:
            vectors, pairs = self.edges.nodes(self._noised(clean, level)), clean.pairs[:, batch]
            logits = self.edges.logits(vectors, pairs)
            loss = cross_entropy(logits, clean.edges[batch].float())
            return (
                loss + penalty(vectors, pairs, logits) if penalty and self.edges.training else loss
            )

        def train(network: nn.Module, loss: Callable[[int, Tensor], Tensor], rate: float) -> None:
            batches, levels = shuffled(), SCHEDULE.steps + 1

            def step() -> Tensor:
                return loss(int(torch.randint(levels, ())), next(batches))

            def check() -> float:
                with seeded(0, device):  # the same noise and pairs in every epoch
                    pairs = torch.randint(count, (min(count, 16 * _BATCH),), device=device)
                    return sum(loss(level, pairs).item() for level in range(levels))

            fit(network, step, check, replace(training, rate=rate), "Dense diffusion")

        train(self.features, feature_loss, 1e-3)
        train(self.edges, edge_loss, 3e-4)

    @torch.no_grad()
    def draw(self, conditions: Tensor) -> Bits:
        """Ends at level 0, as the published code does, though that is still somewhat noisy."""
        pairs = all_pairs(len(conditions), conditions.device)
        features = _coin(self.frequencies.expand(len(conditions), -1))
        bits = Bits(features, _coin(self.density.expand(pairs.shape[1])), pairs, conditions)
        for level in track(range(SCHEDULE.steps, 0, -1), "Drawing all pairs"):
            noisy = bits.at(level)
            clean = self.features(noisy).sigmoid()
            features = _coin(SCHEDULE.posterior(level, clean, noisy.bits, self.frequencies))
            vectors, edges = self.edges.nodes(noisy), []
            for ends, now in zip(pairs.split(_BATCH, 1), bits.edges.split(_BATCH), strict=True):
                clean = self.edges.logits(vectors, ends).sigmoid()
                edges.append(_coin(SCHEDULE.posterior(level, clean, now.float(), self.density)))
            bits = replace(bits, features=features, edges=torch.cat(edges))
        return bits

    def _noised(self, clean: Bits, level: int) -> Noisy:
        keep = float(SCHEDULE.keep[level])
        features = _coin(keep * clean.features + (1 - keep) * self.frequencies)
        edges = _coin(keep * clean.edges + (1 - keep) * self.density)
        return replace(clean, features=features, edges=edges).at(level)


def all_pairs(size: int, device: torch.device) -> Tensor:
    return torch.triu_indices(size, size, 1, device=device)


def _coin(chances: Tensor) -> Tensor:
    return torch.rand(chances.shape, device=chances.device) < chances
