"""Names for the arrays that the packages exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The names are for readers. Arithmetic mixes widths too freely for the checker to follow them.
type Floats = NDArray[Any]
type Ints = NDArray[Any]
type Mask = NDArray[Any]
type Matrix = Any  # an array, or for a wide table of flags a SciPy CSR array


def one_hot(codes: Ints, count: int) -> Floats:
    """A column for each code; the row of an unknown code (-1) is all zero."""
    return (codes[:, None] == np.arange(count)).astype(np.float64)
