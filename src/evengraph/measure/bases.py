"""The directions in which a signal on the nodes tells the groups apart."""

import numpy as np
from scipy.linalg import null_space

from evengraph.graph.arrays import Floats, Ints


def group_basis(groups: Ints) -> Floats:
    """S: orthonormal columns, one fewer than the groups, that span their centred indicators.

    Sᵀx = 0 says that every group has the same mean of x. Rows of unknown group (-1) are zero.
    """
    sizes = np.bincount(groups[groups >= 0])
    present = np.flatnonzero(sizes)
    roots = np.sqrt(sizes[present])
    rows = np.zeros((len(sizes) + 1, max(len(present) - 1, 0)))
    if len(present) > 1:
        rows[present] = null_space(roots[None]) / roots[:, None]
    return rows[groups]
