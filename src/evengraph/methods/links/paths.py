"""Where short walks from each node end. Only the likeliest ends are kept, so hubs cost no more."""

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats
from evengraph.nn.pruning import by_rows, largest

USUAL_ENDS = 32
_SMALL_GRAPH, _MOST_EFFORT = 50_000, 2.5
_FOLLOWED = 12  # ends of two steps that a third step leaves from
_THIRD_STEP = 0.8


def effort_for(size: int) -> float:
    """How many times the usual number of ends and candidates a graph of this size can afford."""
    return float(np.clip(_SMALL_GRAPH / size, 1, _MOST_EFFORT))


def steps_of(adjacency: sp.csr_array, most: int, *, to_hubs: bool) -> sp.csr_array:
    """The chance of stepping to each neighbour. A hub keeps its most or least linked ones."""
    degrees = np.diff(adjacency.indptr).clip(1).astype(np.float32)
    merits = (degrees if to_hubs else 1 / degrees)[adjacency.indices]
    steps = largest(_with_values(adjacency, merits), most)
    return _with_values(steps, np.repeat(1 / degrees, np.diff(steps.indptr)))


def further_ends(adjacency: sp.csr_array, steps: sp.csr_array) -> sp.csr_array:
    """The likeliest ends of two or three steps, other than the node itself and its neighbours."""
    size = adjacency.shape[0]
    most = round(USUAL_ENDS * effort_for(size))
    near = adjacency + sp.eye_array(size, dtype=np.float32, format="csr")
    # A step through a hub says little, but a hub is a likely end.
    onward = steps_of(adjacency, most, to_hubs=True)

    def ends(rows: slice) -> sp.csr_array:
        two = steps[rows] @ onward
        reached = two + _THIRD_STEP * largest(two, _FOLLOWED) @ onward - 2 * near[rows]
        reached.data[reached.data < 0] = 0
        reached.eliminate_zeros()
        return largest(reached, most)

    return by_rows(ends, size)


def _with_values(matrix: sp.csr_array, values: Floats) -> sp.csr_array:
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
