"""Which edges stay inside a group, and which cross between two."""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Ints, Mask
from evengraph.graph.edges import pairs_of


class Sides(NamedTuple):
    """An edge with an end of unknown group is neither `inside` nor `across`."""

    pairs: Ints
    inside: Mask
    across: Mask

    @classmethod
    def of(cls, adjacency: sp.csr_array, groups: Ints) -> Self:
        pairs = pairs_of(adjacency)
        first, second = groups[pairs].T
        known = np.minimum(first, second) >= 0
        return cls(pairs, known & (first == second), known & (first != second))


def degrees_in(pairs: Ints, size: int) -> Ints:
    return np.bincount(pairs.ravel(), minlength=size)
