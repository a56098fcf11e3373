"""Pairs of nodes that are not linked."""

import numpy as np
import scipy.sparse as sp

from evengraph.errors import InputError
from evengraph.graph.arrays import Ints
from evengraph.graph.edges import pairs_of


def pair_numbers(pairs: Ints, size: int) -> Ints:
    """The place of each pair i < j among all such pairs, in order."""
    first, second = pairs.T
    return first * (2 * size - first - 1) // 2 + second - first - 1


def most_non_edges(adjacency: sp.csr_array) -> int:
    size = adjacency.shape[0]
    return size * (size - 1) // 2 - adjacency.nnz // 2


def non_edges(adjacency: sp.csr_array, count: int, rng: np.random.Generator) -> Ints:
    """`count` distinct pairs, uniformly. Pairs are drawn by number, so none is ever rejected."""
    size, most = adjacency.shape[0], most_non_edges(adjacency)
    if count > most:
        raise InputError(f"{count:,} unlinked pairs are needed, and the graph has only {most:,}.")
    starts = pair_numbers(np.arange(size)[:, None] + [0, 1], size)  # of each node's first pair
    taken = np.sort(pair_numbers(pairs_of(adjacency), size))
    numbers = rng.choice(most, count, replace=False)
    numbers += np.searchsorted(taken - np.arange(len(taken)), numbers, "right")
    first = np.searchsorted(starts, numbers, "right") - 1
    return np.column_stack([first, numbers - starts[first] + first + 1])
