"""FairDrop (Spinelli et al., 2021): edge dropout that favours the edges between groups."""

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Ints
from evengraph.graph.edges import adjacency_of
from evengraph.transforms.sides import Sides

DELTA = 0.16


def drop_edges(
    adjacency: sp.csr_array, groups: Ints, rng: np.random.Generator, delta: float = DELTA
) -> sp.csr_array:
    """Keeps an edge between groups with chance ½ + δ, one inside with ½ − δ, any other with ½."""
    pairs, inside, across = Sides.of(adjacency, groups)
    chances = 0.5 + delta * across - delta * inside
    return adjacency_of(pairs[rng.random(len(pairs)) < chances], len(groups))
