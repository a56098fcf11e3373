"""What the trees see of a pair. Nothing in it depends on which end comes first."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.neighbours import shared_sums
from evengraph.measure.links import sides_of
from evengraph.methods.links.scene import Scene
from evengraph.nn.dots import dots

_PROBES = 64
_ENTRIES_AT_ONCE = 2**22


def evidence(scene: Scene, pairs: Ints) -> Floats:
    """A row for each pair."""
    pairs = np.sort(pairs, axis=1)
    columns = [*_structure(scene, pairs), *_groups(scene, pairs), *_likeness(scene, pairs)]
    return np.array(columns, np.float32).T


def _either_way(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    return np.minimum(first, second), np.maximum(first, second)


def _structure(scene: Scene, pairs: Ints) -> Iterator[Floats]:
    (first, second), degrees = pairs.T, scene.graph.degrees
    few, many = _either_way(degrees[first], degrees[second])
    values = np.stack([np.ones(len(degrees)), 1 / degrees.clip(1)])
    shared, allocated = shared_sums(scene.graph.adjacency, pairs, values, _PROBES)
    yield from (few, many, shared, allocated, shared / np.sqrt(1.0 * few * many).clip(1))
    paths = _row_dots(scene.walks, pairs)
    yield from (paths, paths / (scene.walk_lengths[first] * scene.walk_lengths[second]))
    components, sizes = scene.components
    yield components[first] == components[second]
    yield from _either_way(sizes[first] / len(sizes), sizes[second] / len(sizes))


def _groups(scene: Scene, pairs: Ints) -> Iterator[Floats]:
    (first, second), circles, around = pairs.T, scene.circles, scene.surroundings
    yield sides_of(scene.graph.groups.codes, first, second)
    yield scene.affinities[circles[first], circles[second]]
    yield from _either_way(around[first, circles[second]], around[second, circles[first]])
    yield dots(around, first, pairs[:, 1:])[:, 0]


def _likeness(scene: Scene, pairs: Ints) -> Iterator[Floats]:
    (first, second), views, profiles = pairs.T, scene.views, scene.profiles

    def between(one: str, other: str, nodes: Ints, partners: Ints) -> Floats:
        return dots(views[one], nodes, partners[:, None], views[other])[:, 0]

    yield from (between(name, name, first, second) for name in views)
    if not profiles.vectors.shape[1]:
        return
    for own, around in (("own 0", "own 2"), ("code 0", "code 2")):
        yield from _either_way(
            between(own, around, first, second), between(own, around, second, first)
        )
    if profiles.rows.shape[1] > profiles.vectors.shape[1]:  # the axes miss what is rare
        yield _row_dots(profiles.rows, pairs)
    filled = np.diff(profiles.rows.indptr)
    yield from _either_way(filled[first], filled[second])
    yield from (np.abs(column[first] - column[second]) for column in profiles.columns)


def _row_dots(matrix: sp.csr_array, pairs: Ints) -> Floats:
    chunks = np.array_split(
        pairs, 1 + len(pairs) * matrix.nnz // matrix.shape[0] // _ENTRIES_AT_ONCE
    )
    return np.concatenate(
        [matrix[chunk[:, 0]].multiply(matrix[chunk[:, 1]]).sum(axis=1) for chunk in chunks]
    )
