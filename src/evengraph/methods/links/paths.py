"""Where short walks from each node end. Only the likeliest ends are kept, so hubs cost no more."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats
from evengraph.nn.threads import in_chunks

USUAL_ENDS = 32
_SMALL_GRAPH, _MOST_EFFORT = 50_000, 2.5
_FOLLOWED = 12  # ends of two steps that a third step leaves from
_THIRD_STEP = 0.8
_ROWS_AT_ONCE = 2**12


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


def by_rows(make: Callable[[slice], sp.csr_array], size: int) -> sp.csr_array:
    # Each product clears a workspace as long as the graph, so chunks grow with it.
    return sp.vstack(in_chunks(make, size, max(_ROWS_AT_ONCE, size // 128)), format="csr")


def largest(matrix: sp.csr_array, most: int) -> sp.csr_array:
    """Up to `most` entries of each row, the largest first. The entries must be positive."""
    sizes = np.diff(matrix.indptr)
    # Sorting one packed number is several times faster than sorting by two keys.
    place_bits = int(sizes.max(initial=1)).bit_length()
    value_bits = min(31, 63 - place_bits - len(sizes).bit_length())
    starts = np.repeat(matrix.indptr[:-1].astype(np.int64), sizes)
    keys = np.repeat(np.arange(len(sizes)) << value_bits, sizes)
    keys |= (2**31 - 1 - matrix.data.view(np.int32)) >> (31 - value_bits)
    places = np.arange(len(keys)) - starts
    keys = (keys << place_bits) | places
    keys.sort()
    first = places < most
    kept = starts[first] + (keys[first] & (2**place_bits - 1))
    indptr = np.concatenate([[0], sizes.clip(max=most).cumsum()]).astype(matrix.indptr.dtype)
    return sp.csr_array((matrix.data[kept], matrix.indices[kept], indptr), matrix.shape)


def _with_values(matrix: sp.csr_array, values: Floats) -> sp.csr_array:
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
