"""Names for the arrays that the packages exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]


def one_hot(codes: Ints, count: int) -> Floats:
    """A column for each code; the row of an unknown code (-1) is all zero."""
    return (codes[:, None] == np.arange(count)).astype(np.float64)
