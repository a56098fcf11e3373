"""What makes two nodes likely to be linked, learnt from the real edges."""

import numpy as np
import torch
from torch import Tensor, nn

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.nn import Training, fit

_SIZE = 32
_BATCH = 512
_TRAINING = Training(
    steps=500,
    rate=5e-3,
    decay=0.5,
    check_every=20,
    patience=4,
    averaged=30,
)
_HELD_OUT = 0.08  # of the nodes
_MOST_CHECKED = 2048


class Likeness(nn.Module):
    """Places each node on a sphere, near the nodes that it would link to."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.direct = nn.Linear(inputs, 2 * _SIZE)
        self.bent = nn.Sequential(nn.SiLU(), nn.Linear(2 * _SIZE, _SIZE))
        self.log_sharpness = nn.Parameter(torch.tensor(0.5))

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.direct(inputs)
        return nn.functional.normalize(hidden[:, :_SIZE] + self.bent(hidden))

    @torch.no_grad()
    def places(self, inputs: Floats) -> Floats:
        return self(torch.as_tensor(inputs, device=self.log_sharpness.device)).cpu().numpy()


def fit_likeness(likeness: Likeness, inputs: Floats, pairs: Ints) -> Mask:
    """Returns the edges that it did not learn from: those of a few held-out nodes."""
    device = likeness.log_sharpness.device
    held = (torch.rand(len(inputs)) < _HELD_OUT).numpy()[pairs].any(axis=1)
    if held.all() or not held.any():
        return np.ones(len(pairs), bool)
    table = torch.as_tensor(inputs, device=device)
    taught, checked = (torch.as_tensor(pairs[part], device=device) for part in (~held, held))
    checked = checked[torch.randperm(len(checked), device=device)[:_MOST_CHECKED]]

    def contrast(edges: Tensor) -> Tensor:
        """Each end picks out its partner among the other edges' ends."""
        first, second = likeness(table.index_select(0, edges.T.flatten())).chunk(2)
        logits = (4 * likeness.log_sharpness).exp() * first @ second.T
        own = torch.arange(len(edges), device=device)
        return nn.functional.cross_entropy(logits, own) + nn.functional.cross_entropy(logits.T, own)

    def loss() -> Tensor:
        return contrast(taught[torch.randint(len(taught), (_BATCH,), device=device)])

    fit(likeness, loss, lambda: contrast(checked).item(), _TRAINING, "Learning the links")
    return held
