"""Dot products between chosen rows, without holding a vector for every pair."""

import numpy as np
import torch

from evengraph.graph.arrays import Floats, Ints

_VALUES_AT_ONCE = 2**20


def dots(view: Floats, nodes: Ints, partners: Ints, partner_view: Floats | None = None) -> Floats:
    """Of each node's vector with those of its row of partners."""
    vectors, found = torch.from_numpy(view), np.empty(partners.shape, np.float32)
    theirs = vectors if partner_view is None else torch.from_numpy(partner_view)
    at_once = max(1, _VALUES_AT_ONCE // max(partners.shape[1] * view.shape[1], 1))
    for start in range(0, len(nodes), at_once):
        part = slice(start, start + at_once)
        own = vectors.index_select(0, torch.tensor(nodes[part]))
        others = theirs.index_select(0, torch.tensor(partners[part].ravel()))
        others = others.view(len(own), partners.shape[1], view.shape[1])
        found[part] = (own[:, None] @ others.mT)[:, 0].numpy()
    return found
