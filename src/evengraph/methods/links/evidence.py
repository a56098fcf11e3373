"""What the trees see of a pair."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.neighbours import shared_sums
from evengraph.measure.links import sides_of
from evengraph.methods.links.scene import Scene
from evengraph.nn.dots import dots

_PROBES = 64
_PAIRS_AT_ONCE = 2**14


def evidence(scene: Scene, pairs: Ints, *, listed: bool) -> Floats:
    """A row for each pair. In a list the first end is its owner; else the order does not count."""
    if not listed:
        pairs = np.sort(pairs, axis=1)
        first, second = scene.graph.degrees[pairs].T
        pairs = np.where((first > second)[:, None], pairs[:, ::-1], pairs)
    columns = list(scene.traits.take(pairs, 0).T.reshape(-1, len(pairs)))
    columns += [*_paths(scene, pairs), *_groups(scene, pairs), *_likeness(scene, pairs)]
    return np.array(columns, np.float32).T


def _paths(scene: Scene, pairs: Ints) -> Iterator[Floats]:
    (first, second), degrees = pairs.T, scene.graph.degrees
    shared, allocated = shared_sums(scene.graph.adjacency, pairs, scene.neighbour_weights, _PROBES)
    yield from (shared, allocated, shared / np.sqrt(1.0 * degrees[first] * degrees[second]).clip(1))
    paths = _row_dots(scene.walks, scene.walks, pairs)
    yield from (paths, paths / (scene.walk_lengths[first] * scene.walk_lengths[second]))
    yield scene.components[0][first] == scene.components[0][second]


def _groups(scene: Scene, pairs: Ints) -> Iterator[Floats]:
    (first, second), circles, around = pairs.T, scene.circles, scene.surroundings
    yield sides_of(scene.graph.groups.codes, first, second)
    yield scene.affinities[circles[first], circles[second]]
    yield from (around[first, circles[second]], around[second, circles[first]])
    yield dots(around, first, pairs[:, 1:])[:, 0]


def _likeness(scene: Scene, pairs: Ints) -> Iterator[Floats]:
    (first, second), profiles = pairs.T, scene.profiles
    yield from scene.likenesses(pairs)
    if (marks := profiles.marks) is not None:
        near = scene.marks_around
        yield from (
            _row_dots(*both, pairs) for both in ((marks, marks), (marks, near), (near, marks))
        )
    yield from np.abs(profiles.columns.take(first, 0) - profiles.columns.take(second, 0)).T


def _row_dots(left: sp.csr_array, right: sp.csr_array, pairs: Ints) -> Floats:
    chunks = np.array_split(pairs, 1 + len(pairs) // _PAIRS_AT_ONCE)
    return np.concatenate(
        [left[one[:, 0]].multiply(right[one[:, 1]]).sum(axis=1) for one in chunks]
    )
