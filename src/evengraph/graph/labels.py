"""The outcome column: its classes, and which one is positive."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Ints, Mask
from evengraph.graph.spelling import Value, codes_among, key, levels, renumbered

MOST_CLASSES = 100

# Each pair of values whose positive one goes without saying, the positive one last.
IMPLIED_PAIRS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("n", "y"))
NO_ANSWER = {"n/a", "na", "#n/a", "nan", "null", "?"}


@dataclass(frozen=True, eq=False)
class Labels:
    classes: tuple[Value, ...]
    codes: Ints  # each node's position in `classes`; -1 for a node to decide
    positive: int | None  # None: several classes, each measured against the rest
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: pd.Series, positive: Value | None, unlabelled: Value | None) -> Self:
        found = levels(column)
        notes = [
            f"In '{column.name}', {listing(spellings)} are one class, '{value}'."
            for value, spellings in found.merged.items()
        ]
        blanks = set() if unlabelled is None else {key(unlabelled)}
        keys = [key(value) for value in found.values]
        if (absent := NO_ANSWER & set(keys)) and implied_positive(set(keys) - blanks - absent):
            blanks |= absent
            notes.append(f"In '{column.name}', {listing(sorted(absent))} counts as no label.")
        kept = [index for index, name in enumerate(keys) if name not in blanks]
        classes = tuple(found.values[index] for index in kept)
        if len(classes) > MOST_CLASSES:
            raise InputError(
                f"Label '{column.name}' has {len(classes):,} distinct values, and the limit is "
                f"{MOST_CLASSES} classes. Turn it into a few classes, or name another column."
            )
        if len(classes) == 1:
            classes += _unseen_positive(classes[0], positive)
        chosen = _positive(str(column.name), classes, positive)
        return cls(classes, renumbered(found.codes, kept), chosen, tuple(notes))

    def of_later(self, column: pd.Series, unlabelled: Value | None) -> Labels:
        """Another column in terms of these classes."""
        codes = codes_among(column, self.classes)
        blanks = NO_ANSWER | {key(unlabelled) if unlabelled is not None else ""}
        strange = [value for value in column[codes == -2].unique() if key(value) not in blanks]
        if strange:
            raise InputError(
                f"Label '{column.name}' holds {listing(strange)}, and the model knows only "
                f"{listing(self.classes)}. Use those values, or empty the cells."
            )
        return Labels(self.classes, codes.clip(-1), self.positive)

    @property
    def known(self) -> Mask:
        return self.codes >= 0

    @property
    def measured(self) -> tuple[int, ...]:
        """The classes whose rates are compared between groups."""
        return tuple(range(len(self.classes))) if self.positive is None else (self.positive,)

    def outcomes(self, codes: Ints) -> Ints:
        """Class codes as far as they count: with a positive class, 1 for it and 0 for the rest."""
        return codes if self.positive is None else (codes == self.positive).astype(int)

    def sentence(self, column: str) -> str:
        if self.positive is None:
            return f"'{column}' has the classes {listing(self.classes, 20)}; gaps are per class."
        rest = (value for index, value in enumerate(self.classes) if index != self.positive)
        against = f", against {listing(rest, 20)}" if len(self.classes) > 1 else ""
        return f"The positive outcome is {column} = '{self.classes[self.positive]}'{against}."


def implied_positive(keys: set[str]) -> str | None:
    """The positive value, if these values are all from one of the usual pairs."""
    return next((pair[1] for pair in IMPLIED_PAIRS if keys and keys <= set(pair)), None)


def _unseen_positive(only: Value, asked: Value | None) -> tuple[Value, ...]:
    """The positive class, where every cell holds the other one."""
    wanted = implied_positive({key(only)}) if asked is None else asked
    return () if wanted is None or key(wanted) == key(only) else (wanted,)


def _positive(column: str, classes: tuple[Value, ...], asked: Value | None) -> int | None:
    keys = [key(value) for value in classes]
    wanted = implied_positive(set(keys)) if asked is None else key(asked)
    if wanted in keys:
        return keys.index(wanted)
    if asked is not None and classes:
        raise InputError(
            f"Label '{column}' has no value '{asked}'. Give --positive one of {listing(classes)}."
        )
    if len(classes) == 2:
        raise InputError(
            f"Label '{column}' holds {listing(classes)}. Say which is the positive outcome, "
            f"as in --positive '{classes[1]}'."
        )
    return None
