"""Circles: crowds of nodes whose surroundings are alike.

Linked nodes have more in common than their own columns show. A node that is drawn into a circle
takes both its columns and its partners from there, which carries that over.
"""

import numpy as np
import scipy.sparse as sp
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from evengraph.generate.values import CROWD
from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.edges import mean_matrix

_ABOUT = 64  # circles in a large graph
_USUAL_SIZE = 40  # at the least
_LEAST_SIZE = 2 * CROWD
_DIMENSIONS = 48
_MOST_FITTED = 10_000


def find_circles(
    adjacency: sp.csr_array, profiles: Floats, kinds: Ints, rng: np.random.Generator
) -> Ints:
    """Each node's circle. A circle lies within one kind; the nodes of a small kind get -1."""
    points = _surroundings(adjacency, profiles, rng)
    circles, usual = np.full(len(kinds), -1), max(_USUAL_SIZE, len(kinds) / _ABOUT)
    count = 0
    for kind in np.unique(kinds):
        members = np.flatnonzero(kinds == kind)
        if len(members) < _LEAST_SIZE:
            continue
        own = _clusters(points[members], int(len(members) / usual), rng)
        circles[members] = count + own
        count += own.max() + 1
    return circles


def _surroundings(adjacency: sp.csr_array, profiles: Floats, rng: np.random.Generator) -> Floats:
    average = mean_matrix(adjacency).astype(np.float32)
    if not profiles.shape[1]:  # averaged noise still tells which nodes are close
        profiles = rng.standard_normal((len(profiles), _DIMENSIONS), np.float32)
    points = average @ (average @ profiles)
    if points.shape[1] > _DIMENSIONS:
        some = rng.permutation(len(points))[:_MOST_FITTED]
        axes = randomized_svd(normalize(points[some]), _DIMENSIONS, n_iter=2, random_state=0)[2]
        points = points @ axes.T
    return normalize(points)


def _clusters(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    some = np.unique(rng.permutation(points)[:_MOST_FITTED].round(4), axis=0)
    if min(count, len(some)) < 2:
        return np.zeros(len(points), int)
    means = KMeans(min(count, len(some)), max_iter=30, random_state=0).fit(some).cluster_centers_
    sizes = np.bincount(pairwise_distances_argmin(points, means), minlength=len(means))
    return pairwise_distances_argmin(points, means[sizes >= min(_LEAST_SIZE, int(sizes.max()))])
