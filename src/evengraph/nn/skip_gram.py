"""Node vectors from random walks."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from evengraph.graph.arrays import Floats, Ints
from evengraph.nn.loop import Training, fit

_NEGATIVES = 5  # the weight of noise against each real pair
_NOISE_NODES = 16  # drawn for each walk, and shared by its steps


def skip_gram(
    size: int,
    walks: Callable[[], Ints],
    *,
    window: int,
    width: int,
    steps: int,
    device: torch.device,
) -> Floats:
    """Each node's own vector, then each node's vector as a neighbour.

    `walks` draws one step's batch, as [walk, place]. Each walk's pairs are scored by one matrix
    product, which is far faster than looking each pair up.
    """
    vectors = nn.Embedding(2 * size, width, device=device)
    nn.init.normal_(vectors.weight, std=0.1)

    def loss() -> Tensor:
        walked = torch.as_tensor(walks(), device=device).long()
        count, length = walked.shape
        places = torch.arange(length, device=device)
        apart = (places[:, None] - places).abs()
        real = ((apart > 0) & (apart <= window)).float()
        noise_weight = real.sum(dim=1, keepdim=True) * _NEGATIVES / _NOISE_NODES
        weights = torch.hstack([real, noise_weight.expand(-1, _NOISE_NODES)])
        noise = torch.randint(size, (count, _NOISE_NODES), device=device)
        found = vectors(torch.hstack([walked, size + walked, size + noise]))
        centres, contexts = found.split([length, length + _NOISE_NODES], dim=1)
        used = weights.flatten().nonzero()[:, 0]
        logits = (centres @ contexts.mT).flatten(1).index_select(1, used)
        signs = torch.where(used % weights.shape[1] < length, 1.0, -1.0)
        losses = -nn.functional.logsigmoid(logits * signs) @ weights.flatten()[used]
        return losses.mean() / weights.sum()

    fit(vectors, loss, None, Training(steps=steps, rate=0.02), "Learning from walks")
    return vectors.weight.detach().cpu().numpy()
