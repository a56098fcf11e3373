"""Which labelled nodes teach a model, which make its choices, and which only test it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from evengraph.errors import InputError
from evengraph.graph.arrays import Ints, Mask
from evengraph.graph.spelling import key, levels

FOLDS = 5
TRAIN, VALIDATION, TEST = range(3)

_PART_NAMES = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("validation", "valid", "val", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing"), TEST),
}


class Fold(NamedTuple):
    train: Ints
    held: Ints


@dataclass(frozen=True, eq=False)
class Split:
    folds: tuple[Fold, ...]

    @classmethod
    def crossed(cls, codes: Ints, rows: Ints, rng: np.random.Generator) -> Self:
        """Folds that each hold out a part of `rows`, with the classes spread evenly."""
        shuffled = rng.permutation(rows)
        dealt = shuffled[np.argsort(codes[shuffled], kind="stable")]
        part = np.arange(len(rows)) % FOLDS
        return cls(
            tuple(Fold(np.sort(dealt[part != at]), dealt[part == at]) for at in range(FOLDS))
        )

    @classmethod
    def given(cls, codes: Ints, parts: Ints, rng: np.random.Generator) -> Self:
        """The user's own split. Without validation nodes, the training nodes are crossed."""
        train, held = (
            np.flatnonzero((parts == part) & (codes >= 0)) for part in (TRAIN, VALIDATION)
        )
        return cls((Fold(train, held),)) if len(held) else cls.crossed(codes, train, rng)

    @property
    def held(self) -> Ints:
        """The held-out nodes of all folds, fold after fold."""
        return np.concatenate([fold.held for fold in self.folds])

    def held_parts(self) -> list[Mask]:
        """Masks over `held`: one for each fold, or even parts of a single fold."""
        sizes = [len(fold.held) for fold in self.folds]
        part = np.repeat(np.arange(len(sizes)), sizes) if sizes[1:] else np.arange(sizes[0]) % FOLDS
        return [part == at for at in np.unique(part)]


def parts_in(column: pd.Series) -> Ints:
    """TRAIN, VALIDATION or TEST for each node, and -1 for an empty cell."""
    found = levels(column)
    for value in found.values:
        if key(value) not in _PART_NAMES:
            raise InputError(
                f"Split column '{column.name}' holds '{value}'. Each cell must be train, "
                "validation, test or empty."
            )
    return np.array([*(_PART_NAMES[key(value)] for value in found.values), -1])[found.codes]
