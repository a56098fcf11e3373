"""FairAdj's parts: an aggregation whose weights are learnt, and a variational layer."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from evengraph.nn.convolutions import Features, GCNLayer
from evengraph.nn.entries import Entries
from evengraph.nn.neighbourhood import Edges


class LearntMatrix:
    """It starts as the mean over each node and its neighbours. Each row stays a weighted mean."""

    def __init__(self, entries: Entries) -> None:
        self.entries, self.values = entries, 1 / entries.counts[entries.rows]

    def __call__(self, vectors: Tensor) -> Tensor:
        return self.entries.product(self.values, vectors)

    @torch.enable_grad()
    def descend(self, loss: Callable[[], Tensor], steps: int, size: float) -> None:
        for _ in range(steps):
            self.values.requires_grad_()
            (slope,) = torch.autograd.grad(loss(), self.values)
            self.values = onto_simplex(self.values.detach() - size * slope, self.entries)


def onto_simplex(values: Tensor, entries: Entries) -> Tensor:
    """The nearest values that are not negative and sum to 1 in every row (Michelot's method)."""
    # Double precision keeps the sum at 1 after a long step.
    exact, rows = values.double(), entries.rows
    active = torch.ones_like(exact, dtype=torch.bool)
    while True:
        sums = exact.new_zeros(entries.size).index_add(0, rows, exact * active)
        shifted = exact - ((sums - 1) / torch.bincount(rows[active], minlength=entries.size))[rows]
        if not (active & (shifted < 0)).any():
            return (shifted * active).to(values.dtype)
        active &= shifted >= 0


def logit_gap(vectors: Tensor, groups: Tensor) -> Tensor:
    """The mean dot product inside groups less that across them, over all pairs, in linear time."""
    vectors, groups = vectors[groups >= 0], groups[groups >= 0]
    sizes = torch.bincount(groups)
    sums = vectors.new_zeros(len(sizes), vectors.shape[1]).index_add(0, groups, vectors)
    inside = sums.square().sum() - vectors.square().sum()
    across = sums.sum(dim=0).square().sum() - sums.square().sum()
    same = sizes.square().sum()
    return inside / (same - len(groups)).clamp(min=1) - across / (len(groups) ** 2 - same).clamp(
        min=1
    )


class VariationalLayer(nn.Module):
    """A convolution that gives a normal distribution: a draw in training, and else its mean."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.moments = GCNLayer(inputs, 2 * outputs)
        self.divergence = torch.zeros(())  # of the last call, from the prior

    def forward(self, x: Features, edges: Edges) -> Tensor:
        mean, log_spread = self.moments(x, edges).chunk(2, dim=1)
        spread = log_spread.clamp(max=10).exp()
        each = (mean.square() + spread.square() - 1) / 2 - log_spread
        # The loss is a mean over all N² pairs, so the sum over nodes is divided alike.
        self.divergence = each.sum() / len(mean) ** 2
        return mean + spread * torch.randn_like(mean) if self.training else mean
