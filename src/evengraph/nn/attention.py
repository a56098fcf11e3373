"""Attention over neighbours, plain and fair. Memory is a few numbers for each edge."""

import warnings
from functools import partial
from math import inf

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from evengraph.nn.convolutions import Features, glorot, is_dense
from evengraph.nn.entries import Entries
from evengraph.nn.neighbourhood import Edges, Neighbourhood, neighbourhood


class _Attention(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = glorot(inputs, outputs, bias=False)
        self.scoring = nn.Parameter(nn.init.xavier_uniform_(torch.empty(2, outputs)))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def _attend(
        self, x: Features, edges: Neighbourhood, sets: Tensor, totals: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The outputs, and each entry's weight. Those of set `i` sum to `totals[i]`."""
        entries, weight = edges.looped, self.linear.weight
        # The map commutes with the weighted sum, which gets the narrower side.
        narrow = x if is_dense(x) and weight.shape[1] < weight.shape[0] else None
        vectors = edges.before(x @ weight.T if narrow is None else narrow)
        as_source, as_target = (
            self.scoring if narrow is None else self.scoring @ weight
        ) @ vectors.T
        scores = as_source.index_select(0, entries.columns) + as_target.index_select(
            0, entries.rows
        )
        weights = _softmax(nn.functional.leaky_relu(scores, 0.2), sets, totals)
        sums = entries.product(weights, vectors)
        return (sums if narrow is None else sums @ weight.T) + self.bias, weights


class GATLayer(_Attention):
    """One head of attention, as PyTorch Geometric's `GATConv`."""

    def forward(self, x: Features, edges: Edges) -> Tensor:
        edges = neighbourhood(edges, x.shape[0], self.bias.dtype)
        return self._attend(x, edges, edges.looped.rows, self.bias.new_ones(edges.size))[0]


class FairGATLayer(_Attention):
    """Attention that gives a set share to the neighbours in other groups (FairGAT).

    The share is the one that takes κ̄ to 0, up to `most_across`. The weight matrix is divided by its
    largest singular value, and each output column is scaled down to at most `most_spread`.
    `groups` holds a number from 0 for each node; an edge to a node of group -1 counts as inside.
    """

    reads_groups = True

    def __init__(
        self, inputs: int, outputs: int, *, most_across: float = 0.75, most_spread: float = 1.0
    ) -> None:
        super().__init__(inputs, outputs)
        spectral_norm(self.linear)
        self.most_across, self.most_spread = most_across, most_spread

    def forward(self, x: Features, edges: Edges, groups: Tensor) -> Tensor:
        edges = neighbourhood(edges, x.shape[0], self.bias.dtype)
        outputs, _ = self._attend(x, edges, *self._sets(edges, groups))
        variances = (outputs - outputs.mean(dim=0)).square().mean(dim=0)
        return outputs * (variances / self.most_spread**2).clamp(min=1).rsqrt()

    def attention(self, x: Features, edges: Edges, groups: Tensor) -> Tensor:
        """The attention matrix, as a sparse tensor. Row i holds the weights that node i gives."""
        edges = neighbourhood(edges, x.shape[0], self.bias.dtype)
        return edges.looped.matrix(self._attend(x, edges, *self._sets(edges, groups))[1].detach())

    def _sets(self, edges: Neighbourhood, groups: Tensor) -> tuple[Tensor, Tensor]:
        sets, boundary, needed = edges.once("sides", groups, partial(_sides, edges.looped))
        across = boundary.to(self.bias.dtype) * min(self.most_across, needed)
        return sets, torch.stack([1 - across, across], dim=1).flatten()


def _sides(entries: Entries, groups: Tensor) -> tuple[Tensor, Tensor, float]:
    """Each entry's set (2i inside i's group, 2i + 1 across), who has the second, and its share."""
    if groups.shape != (entries.size,):
        raise ValueError(f"groups needs one number for each of the {entries.size:,} nodes.")
    own, other = groups[entries.rows], groups[entries.columns]
    across = (own != other) & (own >= 0) & (other >= 0)
    boundary = torch.bincount(entries.rows[across], minlength=entries.size) > 0
    needed = 0.0
    if across.any():
        sizes = torch.bincount(groups[groups >= 0])
        shares = torch.bincount(groups[boundary], minlength=len(sizes)) / sizes.clamp(min=1)
        needed = float((sizes.count_nonzero() - 1) / shares.sum())
    else:
        warnings.warn("No edge joins two groups, so FairGAT is plain attention.", stacklevel=5)
    return 2 * entries.rows + across, boundary, needed


def _softmax(scores: Tensor, sets: Tensor, totals: Tensor) -> Tensor:
    peaks = torch.full_like(totals, -inf).scatter_reduce_(0, sets, scores.detach(), "amax")
    powers = (scores - peaks.index_select(0, sets)).exp()
    # A set's peak contributes 1, so the floor touches only empty sets.
    sums = torch.zeros_like(totals).index_add(0, sets, powers).clamp(min=0.5)
    return powers * (totals / sums).index_select(0, sets)
