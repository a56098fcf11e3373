"""Near neighbours, as candidates for edges."""

import numpy as np
import torch

from evengraph.graph.arrays import Floats, Ints

_LEAF = 4096  # points that are compared all with all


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
            along = own @ (some.T @ (some @ rng.standard_normal((own.shape[1],), np.float32)))
            parts += np.array_split(rows[np.argsort(along, kind="stable")], 2)
            continue
        tensor = torch.from_numpy(own)
        found[rows] = rows[(tensor @ tensor.T).fill_diagonal_(-np.inf).topk(count).indices.numpy()]
    return found
