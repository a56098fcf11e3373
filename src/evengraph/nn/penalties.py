"""Fairness terms for a loss."""

import torch
from torch import Tensor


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
