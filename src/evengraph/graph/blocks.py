"""Many columns of plain numbers at once: pandas is slow when asked for them one by one."""

from collections.abc import Iterator, Sequence
from itertools import batched, groupby
from typing import Any

import numpy as np
import pandas as pd

from evengraph.graph.arrays import Floats

_CELLS = 2**21  # in one block, so that its copy in double precision stays small


def is_plain(dtype: Any, kinds: str = "biuf") -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in kinds


def blocks(frame: pd.DataFrame, names: Sequence[str]) -> Iterator[tuple[slice, Floats | None]]:
    """Runs of `names`, each with a row for each column in its own type.

    A column that NumPy does not hold as plain numbers comes alone, with None.
    """
    dtypes = frame.dtypes.tolist()
    places = frame.columns.get_indexer(pd.Index(names)).tolist()
    start = 0
    for kind, run in groupby(places, lambda at: dtypes[at].str if is_plain(dtypes[at]) else ""):
        most = max(1, _CELLS // max(1, len(frame))) if kind else 1
        for batch in batched(run, most, strict=False):
            block = frame.take(list(batch), axis=1).to_numpy().T if kind else None
            yield slice(start, start + len(batch)), block
            start += len(batch)
