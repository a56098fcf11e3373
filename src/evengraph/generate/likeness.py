"""What makes two nodes likely to be linked, learnt from the real edges."""

import os

import numpy as np
import torch
from torch import Tensor, nn

from evengraph.graph.arrays import Floats, Ints, Mask, one_hot
from evengraph.nn import Training, fit

_SIZE = int(os.environ.get("E", 32))
_BATCH = 512
_TRAINING = Training(
    steps=500,
    rate=5e-3,
    decay=float(os.environ.get("ED", 0.5)),
    check_every=20,
    patience=4,
    averaged=30,
)
_HELD_OUT = 0.08  # of the nodes
_MOST_CHECKED = 2048
_LEAF = 4096  # nodes that are compared all with all


class Likeness(nn.Module):
    """Places each node on a sphere, near the nodes that it would link to."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.direct = nn.Linear(inputs, 2 * _SIZE)
        self.bent = nn.Sequential(nn.SiLU(), nn.Linear(2 * _SIZE, _SIZE))
        self.drop = nn.Dropout(float(os.environ.get("LD", 0)))
        self.log_sharpness = nn.Parameter(torch.tensor(0.5))

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.drop(self.direct(inputs))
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

    h = fit(likeness, loss, lambda: contrast(checked).item(), _TRAINING, "Learning the links")
    if os.environ.get("V"):
        print("likeness", h.best_step, h.best_check, (4 * likeness.log_sharpness).exp().item())
    return held


def within_groups(profiles: Floats, groups: Ints) -> Floats:
    """Unit vectors of what a node's group does not explain."""
    members = one_hot(groups + 1, groups.max() + 2).astype(np.float32)
    rest = profiles - (members.T @ profiles / members.sum(axis=0).clip(1)[:, None])[groups + 1]
    return rest / np.linalg.norm(rest, axis=1, keepdims=True).clip(1e-9)


def nearest(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """For each point, `count` others of high dot product, nearest first.

    The points are halved along a direction of wide spread until a part is small enough to compare
    all with all, so the cost is N log N.
    """
    count = min(count, len(points) - 1)
    found, parts = np.empty((len(points), count), np.int32), [rng.permutation(len(points))]
    while parts:
        rows = parts.pop()
        own = points[rows]
        if len(rows) > _LEAF:
            some = own[rng.integers(len(rows), size=256)]
            some -= some.mean(axis=0)
            along = own @ (some.T @ (some @ rng.normal(size=own.shape[1]).astype(np.float32)))
            parts += np.array_split(rows[np.argsort(along, kind="stable")], 2)
            continue
        tensor = torch.from_numpy(own)
        found[rows] = rows[(tensor @ tensor.T).fill_diagonal_(-np.inf).topk(count).indices.numpy()]
    return found
