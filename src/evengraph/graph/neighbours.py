"""Questions about neighbours, asked for many nodes at once."""

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints, Mask

_CHUNK = 2**22  # look-ups at a time


def linked(adjacency: sp.csr_array, first: Ints, second: Ints) -> Mask:
    # SciPy bisects a row only when asked for over a tenth of the entries; else it scans whole hubs.
    padding = (0, max(adjacency.nnz // 10 + 1 - len(first), 0))
    return adjacency[np.pad(first, padding), np.pad(second, padding)][: len(first)] > 0


def random_neighbours(adjacency: sp.csr_array, nodes: Ints, rng: np.random.Generator) -> Ints:
    """One neighbour of each node; a node without any stands for itself."""
    start = adjacency.indptr[nodes]
    degrees = adjacency.indptr[nodes + 1] - start
    if not adjacency.nnz:
        return nodes
    at = np.minimum(start + (rng.random(nodes.shape) * degrees).astype(int), adjacency.nnz - 1)
    return np.where(degrees > 0, adjacency.indices[at], nodes)


def sampled_surroundings(
    adjacency: sp.csr_array, seeds: Ints, steps: int, fan: int, rng: np.random.Generator
) -> Ints:
    """The seeds, up to `fan` neighbours of each, up to `fan` of each of those, and so on."""
    reached = front = np.unique(seeds)
    for _ in range(steps):
        degrees = np.diff(adjacency.indptr)[front, None]
        # Evenly spaced places miss no neighbour of a node that has few.
        places = ((np.arange(fan) + rng.random(degrees.shape)) * degrees / fan).astype(int)
        found = adjacency.indices[(adjacency.indptr[front, None] + places)[places < degrees]]
        front = np.setdiff1d(found, reached)
        reached = np.union1d(reached, front)
    return reached


def shared_neighbours(
    adjacency: sp.csr_array, pairs: Ints, most: int, rng: np.random.Generator
) -> Floats:
    """How many neighbours each pair has in common.

    Exact where either end has up to `most` neighbours. Between hubs it is an unbiased estimate
    from `most` of them, which keeps the cost linear.
    """
    ones = np.ones((1, adjacency.shape[0]))
    return shared_sums(adjacency, pairs, ones, most, rng.random(len(pairs)))[0]


def shared_sums(
    adjacency: sp.csr_array, pairs: Ints, values: Floats, most: int, phase: Floats | float = 0.5
) -> Floats:
    """Each row of node `values`, summed over the neighbours that each pair has in common.

    Between hubs, `most` evenly spaced neighbours stand for all; `phase` says where they start.
    """
    degrees, (first, second) = np.diff(adjacency.indptr), pairs.T
    swap = degrees[first] > degrees[second]
    small, large = np.where(swap, second, first), np.where(swap, first, second)
    asked = np.minimum(degrees[small], most)
    stride = degrees[small] / asked.clip(1)
    start = adjacency.indptr[small] + phase * stride * 0.999999
    sums = np.zeros((len(values), len(small)))
    at_once = max(_CHUNK, adjacency.nnz // 8)
    ends = np.searchsorted(asked.cumsum(), np.arange(at_once, asked.sum(), at_once))
    for chunk in np.split(np.arange(len(small)), ends):
        sizes = asked[chunk]
        pair = np.repeat(chunk, sizes)
        turn = np.arange(len(pair)) - np.repeat(sizes.cumsum() - sizes, sizes)
        others = adjacency.indices[(start[pair] + turn * stride[pair]).astype(np.int64)]
        shared = linked(adjacency, large[pair], others)
        for total, value in zip(sums, values, strict=True):
            total += np.bincount(pair[shared], value[others[shared]], len(small))
    return sums * stride
