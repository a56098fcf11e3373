"""Where short walks from each node end. Only the likeliest ends are kept, so hubs cost no more."""

import numpy as np
import scipy.sparse as sp

from evengraph.graph.arrays import Floats
from evengraph.nn.threads import in_chunks

MOST_ENDS = 32
_FOLLOWED = 12  # ends of two steps that a third step leaves from
_THIRD_STEP = 0.8
_ROWS_AT_ONCE = 2**12


def first_steps(adjacency: sp.csr_array) -> sp.csr_array:
    """The chance of stepping to each neighbour. A hub keeps those that have the fewest others."""
    inverse = 1 / np.diff(adjacency.indptr).clip(1).astype(np.float32)
    steps = largest(_with_values(adjacency, inverse[adjacency.indices]), MOST_ENDS)
    return _with_values(steps, np.repeat(inverse, np.diff(steps.indptr)))


def further_ends(adjacency: sp.csr_array, steps: sp.csr_array) -> sp.csr_array:
    """The likeliest ends of two or three steps, other than the node itself and its neighbours."""
    near = adjacency + sp.eye_array(adjacency.shape[0], dtype=np.float32, format="csr")

    def ends(rows: slice) -> sp.csr_array:
        two = steps[rows] @ steps
        reached = two + _THIRD_STEP * largest(two, _FOLLOWED) @ steps - 2 * near[rows]
        reached.data[reached.data < 0] = 0
        reached.eliminate_zeros()
        return largest(reached, MOST_ENDS)

    # Each product clears a workspace as long as the graph, so chunks grow with it.
    at_once = max(_ROWS_AT_ONCE, adjacency.shape[0] // 128)
    return sp.vstack(in_chunks(ends, adjacency.shape[0], at_once), format="csr")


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
