"""The published denoisers of GraphMaker and FairWire."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from evengraph.nn import Aggregation

_TIME, _FEATURES, _CONDITION, _EDGE = 32, 512, 64, 128  # widths
_ROUNDS = 2


class Noisy(NamedTuple):
    time: Tensor  # t / T, of shape (1, 1)
    bits: Tensor
    conditions: Tensor  # [node, condition]: the clean group and label, from 0
    average: Aggregation  # over the noisy edges


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def _update(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(), nn.LayerNorm(outputs))


class Denoiser(nn.Module):
    """A vector for each node. A bit and a pair of logits each take one number here, not two."""

    def __init__(self, bits: int, conditions: list[int], outputs: int) -> None:
        super().__init__()
        width = _FEATURES + _CONDITION * len(conditions)
        self.time = nn.Sequential(_mlp(1, _TIME, _TIME), nn.ReLU())
        self.features = nn.Sequential(_mlp(bits, _FEATURES, _FEATURES), nn.ReLU())
        self.embeddings = nn.ModuleList(nn.Embedding(count, _CONDITION) for count in conditions)
        self.feature_rounds = nn.ModuleList(
            _update(width + _TIME, _FEATURES) for _ in range(_ROUNDS)
        )
        self.condition_rounds = nn.ModuleList(
            _update(_CONDITION, _CONDITION) for _ in range(_ROUNDS * len(conditions))
        )
        self.output = _mlp((_ROUNDS + 1) * width + _TIME, _FEATURES, outputs)

    def forward(self, noisy: Noisy) -> Tensor:
        time = self.time(noisy.time).expand(len(noisy.bits), -1)
        embedded = [embed(noisy.conditions[:, at]) for at, embed in enumerate(self.embeddings)]
        depths = [torch.hstack([self.features(noisy.bits), *embedded])]
        updates = iter(self.condition_rounds)
        for update in self.feature_rounds:
            around = noisy.average(depths[-1])
            conditions = [next(updates)(one) for one in around[:, _FEATURES:].split(_CONDITION, 1)]
            depths.append(torch.hstack([update(torch.hstack([around, time])), *conditions]))
        return self.output(torch.hstack([*depths, time]))


class EdgeDenoiser(nn.Module):
    def __init__(self, bits: int, conditions: list[int], groups: int) -> None:
        super().__init__()
        self.nodes = Denoiser(bits, conditions, _EDGE)
        self.pair = _mlp(_EDGE, _EDGE, 1)
        self.adversary = nn.Linear(_EDGE, groups)  # only the adversarial method trains it

    def logits(self, vectors: Tensor, pairs: Tensor) -> Tensor:
        return self.pair(vectors.index_select(0, pairs[0]) * vectors.index_select(0, pairs[1]))[
            :, 0
        ]
