"""Array work in chunks, on as many threads as the numerical libraries use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch


def in_chunks[T](work: Callable[[slice], T], count: int, at_once: int) -> list[T]:
    """The results, in order. NumPy and SciPy release the interpreter's lock while they work."""
    chunks = [slice(start, start + at_once) for start in range(0, max(count, 1), at_once)]
    pool = ThreadPoolExecutor(torch.get_num_threads())
    try:
        return list(pool.map(work, chunks))
    finally:
        pool.shutdown(cancel_futures=True)
