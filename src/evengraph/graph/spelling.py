"""Names and values as people spell them: letter case, padding and 1 against 1.0 do not count."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evengraph.errors import InputError, suggestion
from evengraph.graph.arrays import Ints

type Value = str | int | float | bool

_WHOLE_WITH_ZEROS = re.compile(r"(-?\d+)[.,]0+")
_FULL_STOP = re.compile(r"(?<=[^\W\d]{2})\.$")


def plain(value: Any) -> Value:
    """A cell as a Python value that JSON can hold."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int | float) else str(value).strip()


def key(value: Any) -> str:
    """What all spellings of a value have in common."""
    text = " ".join(unicodedata.normalize("NFKC", str(plain(value))).casefold().split())
    whole = _WHOLE_WITH_ZEROS.fullmatch(text)
    return whole[1] if whole else _FULL_STOP.sub("", text)


def match_columns(columns: Iterable[str], names: Iterable[str]) -> list[str | None]:
    """Each name as `columns` spell it, or None."""
    exact, names = dict.fromkeys(columns), list(names)
    loose = any(name not in exact for name in names)
    alike = {key(column): column for column in reversed(exact)} if loose else {}
    return [name if name in exact else alike.get(key(name)) for name in names]


def match_column(columns: Iterable[str], name: str) -> str | None:
    return match_columns(columns, [name])[0]


def find_column(columns: Iterable[str], name: str, where: str) -> str:
    columns = list(columns)
    found = match_column(columns, name)
    if found is None:
        raise InputError(f"{where} has no column '{name}'. {suggestion(name, columns)}")
    return found


class Levels(NamedTuple):
    """The distinct values of a column, in order, each under its commonest spelling."""

    values: tuple[Value, ...]
    codes: Ints  # -1 for an empty cell
    merged: dict[Value, list[str]]  # the values that were spelt in several ways

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))

    def commonest(self, most: int, least_rows: int) -> Ints:
        """The codes, in order, of up to `most` values that each have enough rows."""
        codes = np.sort(np.argsort(-self.counts, kind="stable")[:most])
        return codes[self.counts[codes] >= least_rows]


def levels(column: pd.Series) -> Levels:
    codes, spellings = pd.factorize(column)
    spellings = spellings.tolist()
    counts = np.bincount(codes[codes >= 0], minlength=len(spellings))
    alike: dict[str, list[int]] = {}
    for index in np.argsort(-counts, kind="stable").tolist():
        alike.setdefault(key(spellings[index]), []).append(index)
    alike.pop("", None)

    def order(name: str) -> tuple[bool, Any]:
        value = plain(spellings[alike[name][0]])
        return (True, name) if isinstance(value, str) else (False, value)

    values, merged = [], {}
    recode = np.full(len(spellings) + 1, -1)
    for code, name in enumerate(sorted(alike, key=order)):
        recode[alike[name]] = code
        values.append(plain(spellings[alike[name][0]]))
        if len(alike[name]) > 1:
            merged[values[-1]] = [str(spellings[index]) for index in alike[name]]
    return Levels(tuple(values), recode[codes], merged)


def renumbered(codes: Ints, kept: Iterable[int]) -> Ints:
    """Each code's position in `kept`, or -1."""
    return pd.Index(kept, dtype=int).get_indexer(codes)


def codes_among(column: pd.Series, known: Iterable[Value]) -> Ints:
    """Each cell's position in `known`: -1 for an empty cell, -2 for any other value."""
    position = {key(value): index for index, value in enumerate(known)}
    found = levels(column)
    return np.array([*(position.get(key(value), -2) for value in found.values), -1])[found.codes]
