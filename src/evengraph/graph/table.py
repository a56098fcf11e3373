"""A user's table together with where it came from, so that a message can point at a cell."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from evengraph.errors import InputError
from evengraph.graph.spelling import find_column, key, match_column, match_columns


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # indexed by row number in the source
    name: str
    # Why a column could not be typed. It stays text, and is an error only if somebody asks for it.
    faults: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str) -> Self:
        """A data frame as a table. A named index is data, so it becomes a column."""
        named = [level for level in frame.index.names if level and level not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1)).rename(columns=str)
        frame.attrs = {}  # pandas would copy them at every step
        return cls(frame, name).checked()

    def checked(self) -> Self:
        """Refuses two columns of one name, and drops row counters and unnamed empty columns."""
        frame = self.frame
        idle = [at for at, name in enumerate(frame.columns) if _is_idle(name, frame, at)]
        if idle:
            frame = frame.iloc[:, sorted(set(range(frame.shape[1])) - set(idle))]
        names = [name or f"column {at + 1}" for at, name in enumerate(frame.columns)]
        repeated = pd.Index(names).duplicated()
        if repeated.any():
            name = names[repeated.argmax()]
            raise InputError(f"{self.name}: the header has two columns '{name}'. Rename one.")
        return replace(self, frame=frame.set_axis(names, axis=1))

    def column(self, name: str) -> str:
        """The column as the table spells it."""
        found = find_column(self.frame.columns, name, self.name)
        if found in self.faults:
            raise InputError(self.faults[found])
        return found

    def optional_column(self, name: str) -> str | None:
        return self.column(name) if match_column(self.frame.columns, name) else None

    def without_faults(self, excused: Iterable[str] = ()) -> Self:
        """For a table whose columns are all used, but the `excused`."""
        skipped = match_columns(self.faults, excused)
        for name, fault in self.faults.items():
            if name not in skipped:
                raise InputError(fault)
        return replace(self, faults={})

    def error(self, position: int, problem: str) -> InputError:
        return InputError(f"{self.name}, row {self.frame.index[position]}: {problem}")


def _is_idle(name: str, frame: pd.DataFrame, at: int) -> bool:
    if name.strip() and not key(name).startswith("unnamed:"):
        return False
    column = frame.iloc[:, at]
    counter = column.is_unique and column.astype("str").str.fullmatch(r"\d+").all()
    return bool(counter or column.isna().all())
