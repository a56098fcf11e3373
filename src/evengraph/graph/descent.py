"""L-BFGS on one BLAS thread.

NumPy and SciPy each bring a BLAS, whose idle threads spin. A descent calls the two in turn, so
with their default threads they starve each other, and it takes up to ten times as long.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from evengraph.graph.arrays import Floats

_POOLS = ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    return _POOLS.limit(limits=1, user_api="blas")


def descend(objective: Callable[..., tuple[float, Floats]], start: Floats, **more: Any) -> Floats:
    """Where `objective`, which gives a value and its slope, is least. `more` is for SciPy."""
    with one_blas_thread():
        return minimize(objective, start, method="L-BFGS-B", jac=True, **more).x
