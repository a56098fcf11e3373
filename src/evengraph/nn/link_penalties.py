"""The FairWire regulariser, for any predictor of edges."""

from collections.abc import Callable

import torch
from torch import Tensor

type EdgePredictor = Tensor | Callable[[Tensor], Tensor]
"""Node vectors whose dot products are the logits, or a function from [2, pairs] to logits."""


def pair_dots(vectors: Tensor, pairs: Tensor) -> Tensor:
    return (vectors.index_select(0, pairs[0]) * vectors.index_select(0, pairs[1])).sum(dim=1)


def fairwire_loss(predictor: EdgePredictor, groups: Tensor, *, samples: int = 512) -> Tensor:
    """The squared gap between edge chances inside a group and out of it, averaged over groups.

    Each call draws `samples` pairs of each kind for each group. Nodes of group -1 are left out,
    and so is a group with one node.
    """
    members = (groups >= 0).nonzero()[:, 0]
    members = members[groups[members].argsort(stable=True)]
    sizes = torch.bincount(groups[members])
    usable = (sizes > 1) & (sizes < len(members))
    starts, sizes = (sizes.cumsum(0) - sizes)[usable, None], sizes[usable, None]

    def below(limits: Tensor) -> Tensor:
        return torch.randint(2**62, (len(sizes), samples), device=groups.device) % limits

    own = below(sizes)
    inside = starts + (own + 1 + below(sizes - 1)) % sizes
    outside = (starts + sizes + below(len(members) - sizes)) % max(len(members), 1)
    places = torch.stack([(starts + own).repeat(2, 1), torch.cat([inside, outside])])
    chances = _logits(predictor, members[places.flatten(1)]).sigmoid()
    within, across = chances.reshape(2, len(sizes), samples).mean(dim=2)
    return (within - across).square().sum() / max(len(sizes), 1)


def fairwire_batch_loss(
    predictor: EdgePredictor, groups: Tensor, *, sizes: Tensor | None = None
) -> Tensor:
    """The talk's form, Σ_k α1_k, over all pairs of a batch of nodes. It is quadratic in the batch.

    `sizes` are those of the groups in the whole graph; by default, in the batch.
    """
    members = (groups >= 0).nonzero()[:, 0]
    codes, count = groups[members], len(members)
    sizes = torch.bincount(codes) if sizes is None else sizes
    if isinstance(predictor, Tensor):
        logits = predictor[members] @ predictor[members].T
    else:
        pairs = torch.stack([members.repeat_interleave(count), members.repeat(count)])
        logits = predictor(pairs).reshape(count, count)
    chances = logits.sigmoid() * (members[:, None] != members)
    inside = (chances * (codes[:, None] == codes)).sum(dim=1)
    outside = chances.sum(dim=1) - inside
    signed = inside / sizes[codes] - outside / (sizes.sum() - sizes[codes]).clamp(min=1)
    return signed.new_zeros(len(sizes)).index_add(0, codes, signed).abs().sum()


def _logits(predictor: EdgePredictor, pairs: Tensor) -> Tensor:
    return pair_dots(predictor, pairs) if isinstance(predictor, Tensor) else predictor(pairs)
