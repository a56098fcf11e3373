"""A table of levels as the numbers that the networks read."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from evengraph.generate.values import Values
from evengraph.graph.arrays import Floats, Ints


class Block(NamedTuple):
    """Columns with about as many levels, padded to one array of [level, column]."""

    columns: Ints
    shares: Floats
    scores: Floats  # a level's place among ordered ones, on the normal scale; else 0


@dataclass(frozen=True, eq=False)
class Layout:
    columns: list[Values]

    @cached_property
    def blocks(self) -> list[Block]:
        """Constant columns are in none."""
        counts = [values.level_counts for values in self.columns]
        sizes = np.array([len(one) for one in counts])
        blocks, tiers = [], np.ceil(np.log2(sizes))
        for tier in np.unique(tiers[tiers > 0]):
            columns = np.flatnonzero(tiers == tier)
            shares, scores = np.zeros((2, sizes[columns].max(), len(columns)), np.float32)
            for at, column in enumerate(columns):
                values = self.columns[column]
                shares[: sizes[column], at] = counts[column] / counts[column].sum()
                if values.ordered and sizes[column] > 2:
                    own = counts[column][: values.level[-1] + 1]
                    scores[: len(own), at] = ndtri((own.cumsum() - own / 2) / own.sum())
            blocks.append(Block(columns, shares, scores))
        return blocks

    def profiles(self, codes: Ints) -> Floats:
        """Centred vectors to compare rows by: a score for a number, and indicators otherwise."""
        parts: list[Floats] = [np.empty((len(codes), 0), np.float32)]
        for columns, shares, scores in self.blocks:
            own, ordered = codes[:, columns], scores.any(axis=0)
            parts.append(np.take_along_axis(scores[:, ordered], own[:, ordered], axis=0))
            level, column = np.nonzero((shares > 0) & ~ordered)
            used = level >= (len(shares) == 2)  # one indicator says all of a two-level column
            level, column = level[used], column[used]
            parts.append((own[:, column] == level) - shares[level, column])
        return np.hstack(parts, dtype=np.float32)
