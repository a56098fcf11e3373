"""Normalisation over the nodes of each group, or of the whole graph."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_EPSILON = 1e-5


class FairNorm(nn.Module):
    """Normalises each group's columns apart: γ·(x − α·mean)/σ + β, with α, γ and β for each group.

    Call it as `norm(x, groups)`, and add `norm.penalty()` to the loss. `groups` holds a number
    under `group_count` for each node. A node with any other number, or of a group that training
    never saw, gets the statistics of all nodes and the groups' mean parameters. In evaluation mode
    the statistics are running ones, so an output does not depend on its batch.
    """

    means: Tensor
    variances: Tensor
    seen: Tensor

    def __init__(self, width: int, group_count: int, *, momentum: float = 0.1) -> None:
        super().__init__()
        self.momentum = momentum
        self.alpha = nn.Parameter(torch.ones(group_count, width))
        self.gamma = nn.Parameter(torch.ones(group_count, width))
        self.beta = nn.Parameter(torch.zeros(group_count, width))
        # The last row is for all nodes together.
        self.register_buffer("means", torch.zeros(group_count + 1, width))
        self.register_buffer("variances", torch.ones(group_count + 1, width))
        self.register_buffer("seen", torch.zeros(group_count + 1, dtype=torch.bool))
        self._moments: tuple[Tensor, Tensor] | None = None

    def forward(self, x: Tensor, groups: Tensor) -> Tensor:
        if groups.shape != x.shape[:1]:
            raise ValueError(f"groups needs one number for each of the {len(x):,} nodes.")
        pooled = len(self.alpha)
        rows = torch.where((groups >= 0) & (groups < pooled), groups.long(), pooled)
        means, variances, measured = self.means, self.variances, self.seen
        if self.training:
            means, variances, measured = self._measure(x, rows)
        alpha, gamma, beta = (
            torch.cat([one, one.mean(dim=0, keepdim=True)])
            for one in (self.alpha, self.gamma, self.beta)
        )
        scale = gamma * (variances + _EPSILON).rsqrt()
        shift = beta - alpha * means * scale
        compared = measured[:-1].nonzero()[:, 0]
        self._moments = (means * scale + shift)[compared], gamma[compared].abs()
        rows = torch.where(self.seen[rows], rows, pooled)
        return torch.addcmul(shift.index_select(0, rows), x, scale.index_select(0, rows))

    def penalty(self, mean_weight: float = 1.0, spread_weight: float = 1.0) -> Tensor:
        """How far apart the last call left the groups' means and spreads, squared.

        It is averaged over the columns and the pairs of groups.
        """
        if self._moments is None or len(self._moments[0]) < 2:
            return self.gamma.new_zeros(())
        # Twice the unbiased variance is the mean squared difference over all pairs.
        means, spreads = (2 * moment.var(dim=0).mean() for moment in self._moments)
        return mean_weight * means + spread_weight * spreads

    def __getstate__(self) -> dict[str, object]:
        # The last call's moments belong to its autograd graph, which cannot be copied.
        return vars(self) | {"_moments": None}

    def _measure(self, x: Tensor, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The batch's statistics where two or more nodes give them, and else the running ones."""
        counts = torch.bincount(rows, minlength=len(self.means))[:, None]
        zeros, divisors = torch.zeros_like(self.means), counts.clamp(min=1)
        means = zeros.index_add(0, rows, x) / divisors
        variances = zeros.index_add(0, rows, (x - means.index_select(0, rows)).square()) / divisors
        shares = counts / max(len(x), 1)
        mean = (shares * means).sum(dim=0, keepdim=True)
        variance = (shares * (variances + (means - mean).square())).sum(dim=0, keepdim=True)
        measured = torch.cat([counts[:-1], counts.sum(dim=0, keepdim=True)]) > 1
        means = torch.where(measured, torch.cat([means[:-1], mean]), self.means)
        variances = torch.where(measured, torch.cat([variances[:-1], variance]), self.variances)
        self.means = self.means.lerp(means.detach(), self.momentum)
        self.variances = self.variances.lerp(variances.detach(), self.momentum)
        self.seen = self.seen | measured[:, 0]
        return means, variances, measured[:, 0]


class GraphNorm(FairNorm):
    """The same formula with all nodes as one group. Call it as `norm(x)`."""

    def __init__(self, width: int, *, momentum: float = 0.1) -> None:
        super().__init__(width, 1, momentum=momentum)

    def forward(self, x: Tensor, groups: Tensor | None = None) -> Tensor:
        return super().forward(x, x.new_zeros(len(x), dtype=torch.long))


@contextmanager
def recording_statistics(model: nn.Module) -> Iterator[None]:
    """A pass inside the block sets the running statistics of the model's norms to its own."""
    norms = [
        (one, one.momentum, one.training) for one in model.modules() if isinstance(one, FairNorm)
    ]
    for norm, *_ in norms:
        norm.momentum, norm.training = 1.0, True
    try:
        yield
    finally:
        for norm, momentum, training in norms:
            norm.momentum, norm.training = momentum, training
