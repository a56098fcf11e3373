"""The groups that the sensitive columns define."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Ints, Mask
from evengraph.graph.roles import Roles
from evengraph.graph.spelling import Levels, key, levels, plain

MOST_NUMERIC_GROUPS = 30
MOST_GROUPS = 500


@dataclass(frozen=True, eq=False)
class Groups:
    names: tuple[str, ...]
    codes: Ints  # each node's position in `names`; -1 where its group is unknown
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, nodes: pd.DataFrame, roles: Roles) -> Self:
        """Several sensitive columns give their intersections; a blank in any is unknown."""
        names: list[tuple[str, ...]] = [()] if roles.sensitive else []
        codes = np.full(len(nodes), 0 if roles.sensitive else -1)
        notes = []
        for column in roles.sensitive:
            found = _levels(nodes[column], roles.bins.get(column))
            notes += [
                f"In '{column}', {listing(spellings)} are one group, '{value}'."
                for value, spellings in found.merged.items()
            ]
            known, width = (codes >= 0) & (found.codes >= 0), len(found.values)
            cells, inverse = np.unique((codes * width + found.codes)[known], return_inverse=True)
            names = [(*names[cell // width], str(found.values[cell % width])) for cell in cells]
            codes = np.full(len(nodes), -1)
            codes[known] = inverse
        if len(names) > MOST_GROUPS:
            raise InputError(
                f"{listing(roles.sensitive)} gives {len(names):,} groups, and the limit is "
                f"{MOST_GROUPS}. Merge small groups, or name another column in --sensitive."
            )
        return cls(tuple(" & ".join(parts) for parts in names), codes, tuple(notes))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def known(self) -> Mask:
        return self.codes >= 0

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes[self.known], minlength=len(self))

    def codes_among(self, names: tuple[str, ...]) -> Ints:
        """Each node's position in another list of group names, or -1."""
        position = {key(name): index for index, name in enumerate(names)}
        return np.array([*(position.get(key(name), -1) for name in self.names), -1])[self.codes]

    def require_two(self) -> None:
        if len(self) < 2:
            found = f"only {listing(self.names)}" if self.names else "none"
            raise InputError(
                f"Fairness compares two or more groups, and the graph has {found}. "
                "Name the column that holds the groups with --sensitive."
            )


def _levels(column: pd.Series, cuts: tuple[float, ...] | None) -> Levels:
    numeric = pd.api.types.is_numeric_dtype(column)
    if cuts:
        if not numeric:
            raise InputError(f"--bins cuts numbers, and column '{column.name}' holds other values.")
        ends = [plain(cut) for cut in cuts]
        inner = (f"{low} to under {high}" for low, high in pairwise(ends))
        values = column.to_numpy(float, na_value=np.nan)
        codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))
        return Levels((f"under {ends[0]}", *inner, f"{ends[-1]} and over"), codes, {})
    if numeric:
        values = column.dropna().to_numpy(float)
        distinct = np.unique(values)
        if len(distinct) > MOST_NUMERIC_GROUPS or (distinct % 1 != 0).any():
            thirds = np.unique(np.quantile(values, [1 / 3, 2 / 3], method="higher"))
            example = ",".join(f"{cut:g}" for cut in thirds)
            raise InputError(
                f"Column '{column.name}' holds {len(distinct):,} distinct numbers, and only up to "
                f"{MOST_NUMERIC_GROUPS} whole numbers count as groups. Cut it into ranges, as in "
                f"--bins {column.name}={example}."
            )
    return levels(column)
