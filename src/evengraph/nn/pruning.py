"""Sparse products that keep only each row's largest entries, so that they stay linear."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from evengraph.nn.threads import in_chunks

_ROWS_AT_ONCE = 2**12


def by_rows(make: Callable[[slice], sp.csr_array], size: int) -> sp.csr_array:
    # Each product clears a workspace as long as the graph, so chunks grow with it.
    return sp.vstack(in_chunks(make, size, max(_ROWS_AT_ONCE, size // 128)), format="csr")


def largest(matrix: sp.csr_array, most: int) -> sp.csr_array:
    """Up to `most` entries of each row, the largest in size first."""
    sizes = np.diff(matrix.indptr)
    # Sorting one packed number is several times faster than sorting by two keys.
    place_bits = int(sizes.max(initial=1)).bit_length()
    value_bits = min(31, 63 - place_bits - len(sizes).bit_length())
    starts = np.repeat(matrix.indptr[:-1].astype(np.int64), sizes)
    keys = np.repeat(np.arange(len(sizes)) << value_bits, sizes)
    keys |= (2**31 - 1 - np.abs(matrix.data, dtype=np.float32).view(np.int32)) >> (31 - value_bits)
    places = np.arange(len(keys)) - starts
    keys = (keys << place_bits) | places
    keys.sort()
    first = places < most
    kept = starts[first] + (keys[first] & (2**place_bits - 1))
    indptr = np.concatenate([[0], sizes.clip(max=most).cumsum()]).astype(matrix.indptr.dtype)
    return sp.csr_array((matrix.data[kept], matrix.indices[kept], indptr), matrix.shape)
