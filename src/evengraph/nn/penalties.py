"""Fairness terms for a loss."""

import torch
from torch import Tensor, nn


def distinct_chances(logits: Tensor) -> Tensor:
    """Each class's chance. Of two classes only the second's, as the first says the same."""
    return logits.softmax(dim=1)[:, int(logits.shape[1] == 2) :]


def covariance_loss(scores: Tensor, groups: Tensor) -> Tensor:
    """Σ_k |Cov(being in group k, score)|, summed over the columns of `scores` if it has several.

    `groups` holds a number for each node, with -1 for one to leave out, or [node, group] chances.
    """
    scores = scores[:, None] if scores.ndim == 1 else scores
    if groups.ndim == 2:
        return (groups.T @ (scores - scores.mean(dim=0))).abs().sum() / len(scores)
    scores, groups = scores[groups >= 0], groups[groups >= 0]
    sums = scores.new_zeros(len(torch.bincount(groups)), scores.shape[1])
    return sums.index_add(0, groups, scores - scores.mean(dim=0)).abs().sum() / max(len(scores), 1)


def individual_loss(
    outputs: Tensor, edge_index: Tensor, similarity: Tensor | None = None
) -> Tensor:
    """The mean squared distance between the outputs of similar nodes, weighted by `similarity`."""
    outputs = outputs[:, None] if outputs.ndim == 1 else outputs
    first, second = (outputs.index_select(0, ends) for ends in edge_index)
    distances = (first - second).square().sum(dim=1)
    weights = torch.ones_like(distances) if similarity is None else similarity
    return (weights * distances).sum() / weights.sum().clamp(min=1e-12)


def contrastive_loss(first: Tensor, second: Tensor, temperature: float = 0.4) -> Tensor:
    """GRACE's loss: row i of two views is one node, and all other rows of both are its rivals."""
    both = nn.functional.normalize(torch.cat([first, second]))
    own = torch.eye(len(both), dtype=torch.bool, device=both.device)
    logits = (both @ both.T / temperature).masked_fill(own, -torch.inf)
    partners = torch.arange(len(both), device=both.device).roll(len(first))
    return nn.functional.cross_entropy(logits, partners)


class Adversary(nn.Module):
    """A linear guess of the group from node vectors. Train it with the model, and add its output.

    One backward pass teaches it to guess, and gives the vectors that gradient reversed and times
    `weight`. `groups` is as for `covariance_loss`.
    """

    def __init__(self, width: int, group_count: int, *, weight: float = 1.0) -> None:
        super().__init__()
        self.linear, self.weight = nn.Linear(width, group_count), weight

    def forward(self, vectors: Tensor, groups: Tensor) -> Tensor:
        logits = self.linear(vectors.detach() - self.weight * (vectors - vectors.detach()))
        if groups.ndim == 2:
            return nn.functional.cross_entropy(logits, groups)
        total = nn.functional.cross_entropy(logits, groups.long(), ignore_index=-1, reduction="sum")
        return total / (groups >= 0).sum().clamp(min=1)


def batch_imbalance(chances: Tensor, pairs: Tensor, groups: Tensor) -> Tensor:
    """The regulariser of the FairWire authors' generator, on a batch of pairs i < j.

    For each group, it sums the edge chances of the pairs whose end j is in the group, and compares
    those inside it with those across. So it depends on the batch's size and on node numbering.
    `pairs` is [2, pair]; a node whose group is -1 is left out.
    """
    sizes = torch.bincount(groups[groups >= 0])
    first, second = groups[pairs]
    known = (first >= 0) & (second >= 0)
    first, second = first[known], second[known]
    scale = torch.where(first == second, 1 / sizes[second], -1 / (sizes.sum() - sizes[second]))
    return chances.new_zeros(len(sizes)).index_add(0, second, chances[known] * scale).square().sum()
