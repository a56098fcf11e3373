"""Decisions counted by group. Every rate comes from this table."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.measure.criteria import Rate

_NEGATIVE, _POSITIVE, _UNLABELLED = range(3)


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """`part / whole`, and NaN where the whole is empty."""
    return np.divide(part, np.where(np.asarray(whole) == 0, np.nan, whole))


@dataclass(frozen=True, eq=False)
class Counts:
    cells: Ints  # [..., group, truth (no, yes, unlabelled), decision (no, yes)]

    @classmethod
    def of(cls, groups: Ints, size: int, decided: Mask, truth: Mask, labelled: Mask) -> Self:
        """Rows of an unknown group (-1) are left out."""
        cell = (groups * 3 + np.where(labelled, truth, _UNLABELLED)) * 2 + decided
        return cls(np.bincount(cell[groups >= 0], minlength=6 * size).reshape(size, 3, 2))

    def fraction(self, rate: Rate) -> tuple[Ints, Ints]:
        """Each group's numerator and denominator."""
        if rate == "selection":
            among = self.cells.sum(axis=-2)
        else:
            among = self.cells[..., _POSITIVE if rate == "true_positive" else _NEGATIVE, :]
        return among[..., 1], among.sum(axis=-1)

    def rates(self, rate: Rate) -> Floats:
        return share(*self.fraction(rate))

    def redrawn(self, draws: int, rng: np.random.Generator) -> Counts:
        """Bootstrap tables. Redrawing the counts costs the same for any number of rows."""
        flat = self.cells.reshape(-1, 6)
        sizes = flat.sum(axis=1)
        cells = rng.multinomial(sizes, flat / sizes.clip(1)[:, None], (draws, len(flat)))
        return Counts(cells.reshape(draws, -1, 3, 2))
