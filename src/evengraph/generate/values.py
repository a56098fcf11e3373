"""One column as a few levels, and back. Nothing kept here belongs to fewer than ten rows."""

import re
from dataclasses import dataclass, field
from math import ceil, floor, log10
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.api import types
from scipy.special import pdtr

from evengraph.graph.arrays import Floats, Ints
from evengraph.graph.features import kind_of, numbers_in
from evengraph.graph.spelling import Value, levels, renumbered

CROWD = 10  # rows that must share a value or a range before it may be stored
_MOST_CATEGORIES = 200
_MOST_RANGES = 200
_MOST_NUMBER_LEVELS = 23  # and one for blanks
_TIME_STEPS = (86400.0, 3600.0, 60.0, 1.0, 0.001)
_NUMBER_STEPS = tuple(10.0**power for power in range(4, -7, -1))
_SERIAL_NAME = re.compile(r"(?i)(^|[\W_])(id|no|nr|number|account|phone|ssn|iban)$")

type Form = Literal["category", "number", "date", "day", "duration", "left out"]


@dataclass(frozen=True)
class Values:
    """A column's common values and ranges (its cells), bundled into levels for the networks.

    Cells are in order. The level after the last is for blanks, if the column has any.
    """

    name: str
    dtype: str
    form: Form
    blanks: int = 0
    counts: list[int] = field(default_factory=list)  # the rows in each cell
    level: list[int] = field(default_factory=list)  # the level of each cell
    categories: list[Value] = field(default_factory=list)
    ranked: bool = False  # the categories have an order of their own
    low: list[float] = field(default_factory=list)
    high: list[float] = field(default_factory=list)
    step: float = 0.0  # that all numbers are multiples of; 0 if there is none
    pooled: int = 0  # rows whose own value is not kept

    @classmethod
    def fit(cls, column: pd.Series, rng: np.random.Generator) -> tuple[Self, Ints]:
        """The column's cells, and each row's level."""
        form = _form(column)
        cells, parts = _categories(column, rng) if form == "category" else _numbers(column, form)
        if parts is None:
            return cls.left_out(column)
        counts = np.bincount(cells[cells >= 0])
        level = np.arange(len(counts)) if form == "category" else _bundles(counts)
        values = cls(
            str(column.name),
            str(column.dtype),
            form,
            int((cells < 0).sum()),
            counts.tolist(),
            level.tolist(),
            **parts,
        )
        return values, np.append(level, level[-1] + 1)[cells]

    @classmethod
    def left_out(cls, column: pd.Series) -> tuple[Self, Ints]:
        return cls(str(column.name), str(column.dtype), "left out"), np.zeros(len(column), int)

    @property
    def ordered(self) -> bool:
        return bool(self.low)

    @property
    def level_counts(self) -> Floats:
        if self.form == "left out":
            return np.ones(1)
        counts = np.bincount(self.level, self.counts)
        return np.append(counts, self.blanks) if self.blanks else counts

    def decode(self, codes: Ints, rng: np.random.Generator) -> pd.Series:
        """A value for each level: a cell by its frequency, then any point of that cell."""
        if self.form == "left out":
            return self.typed(pd.Series(np.nan, index=range(len(codes)), dtype=object))
        sizes, blank = self.level_counts, codes > self.level[-1]
        rank = (sizes.cumsum() - sizes)[codes] + rng.random(len(codes)) * sizes[codes]
        cells = np.searchsorted(np.cumsum(self.counts), rank, "right").clip(max=len(self.level) - 1)
        if self.form == "category":
            return self.typed(pd.Series(np.array(self.categories, object)[cells]).mask(blank))
        low, high = np.array(self.low)[cells], np.array(self.high)[cells]
        numbers = low + rng.random(len(codes)) * (high - low)
        if self.step:
            ends = ceil(min(self.low) / self.step - 1e-6), floor(max(self.high) / self.step + 1e-6)
            numbers = ((numbers / self.step).round().clip(*ends) * self.step).round(6)
        return self.typed(_from_numbers(np.where(blank, np.nan, numbers), self.form))

    def typed(self, column: pd.Series) -> pd.Series:
        """The column in the real one's type, or in the form of that type that can be blank."""
        dtype = types.pandas_dtype(self.dtype)
        if self.ranked and column.dropna().isin(self.categories).all():
            dtype = pd.CategoricalDtype(self.categories, ordered=True)
        if isinstance(dtype, np.dtype) and dtype.kind in "iub" and column.isna().any():
            dtype = pd.array(np.zeros(1, dtype)).dtype
        if types.is_datetime64_any_dtype(dtype):
            column = pd.to_datetime(column)
            if column.dt.tz is None and (zone := getattr(dtype, "tz", None)):
                summer = np.ones(len(column), bool)
                column = column.dt.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")
        return column.astype(dtype).rename(self.name)


def _form(column: pd.Series) -> Form:
    if types.is_timedelta64_dtype(column):
        return "duration"
    held = types.infer_dtype(column)
    if held == "integer" and (column.dropna().astype(float).abs() > 2**53).any():
        return "category"  # codes, which floats would alter
    return "day" if held == "date" else "category" if held == "boolean" else kind_of(column)


def _from_numbers(numbers: Floats, form: Form) -> pd.Series:
    if form == "number":
        return pd.Series(numbers)
    micro = pd.Series((numbers * 1e6).round().astype("timedelta64[us]"))
    if form == "duration":
        return micro
    dates = pd.Timestamp(0).as_unit("us") + micro
    return dates.dt.date if form == "day" else dates


def _categories(column: pd.Series, rng: np.random.Generator) -> tuple[Ints, dict[str, Any] | None]:
    """A row with a rare value gets a common one at random. Mostly rare text identifies people."""
    found = levels(column)
    kept = found.commonest(_MOST_CATEGORIES, CROWD)
    if not len(kept) or found.counts[kept].sum() < found.counts.sum() / 4:
        return found.codes, None
    ranked = isinstance(column.dtype, pd.CategoricalDtype) and bool(column.cat.ordered)
    if ranked:
        kept = kept[np.argsort(column.cat.codes.groupby(found.codes).min()[kept].to_numpy())]
    cells = renumbered(found.codes, kept)
    rare = (cells < 0) & (found.codes >= 0)
    cells[rare] = rng.choice(cells[cells >= 0], rare.sum())
    categories = [found.values[code] for code in kept]
    return cells, {"categories": categories, "ranked": ranked, "pooled": int(rare.sum())}


def _numbers(column: pd.Series, form: Form) -> tuple[Ints, dict[str, Any] | None]:
    """Common values keep a cell each. The others share ranges, whose ends are no real value."""
    timed = form in ("date", "day")
    if isinstance(column.dtype, pd.DatetimeTZDtype):  # midnight is a round number only locally
        column = column.dt.tz_localize(None)
    numbers = numbers_in(column, "date" if timed else "number")
    present = ~np.isnan(numbers)
    distinct, inverse, counts = np.unique(numbers[present], return_inverse=True, return_counts=True)
    cells = np.full(len(numbers), -1)
    if counts.sum() < CROWD or (
        form == "number" and _is_serial(str(column.name), distinct, counts)
    ):
        return cells, None
    # The extremes move in to where ten rows reach; one step further if that value is itself rare.
    first = int(np.searchsorted(counts.cumsum(), CROWD))
    last = len(counts) - 1 - int(np.searchsorted(counts[::-1].cumsum(), CROWD))
    first, last = first + int(counts[first] < CROWD), last - int(counts[last] < CROWD)
    if first > last:
        return cells, None
    inner = np.arange(len(counts)).clip(first, last)
    within = inner == np.arange(len(counts))
    least = max(CROWD, counts.sum() / _MOST_RANGES)
    common = (counts >= (least if len(counts) > _MOST_RANGES else CROWD)) & within
    rare = np.flatnonzero(~common & within)
    if counts[rare].sum() < CROWD:  # too few to hide among each other
        if not len(kept := np.flatnonzero(common)):
            return cells, None
        inner = kept[np.abs(distinct[inner, None] - distinct[kept]).argmin(axis=1)]
        rare = rare[:0]
    spans = [(at, at) for at in np.flatnonzero(common).tolist()] + _runs(rare, counts[rare], least)
    spans.sort(key=sum)
    cell_of, low, high = np.zeros(len(counts), int), [], []
    for cell, (start, stop) in enumerate(spans):
        exact = start == stop and common[start]
        members = start + np.flatnonzero(common[start : stop + 1] == exact)
        cell_of[members] = cell
        low.append(float(distinct[start]) if exact else _between(distinct, start, -1))
        high.append(float(distinct[stop]) if exact else _between(distinct, stop, +1))
    cells[present] = cell_of[inner[inverse]]
    steps = _TIME_STEPS if form != "number" else _NUMBER_STEPS
    step = next((step for step in steps if _divides(step, distinct)), 0.0)
    pooled = int(counts[~common].sum())
    return cells, {"low": low, "high": high, "step": step, "pooled": pooled}


def _is_serial(name: str, distinct: Floats, counts: Ints) -> bool:
    """Account numbers and the like: whole numbers that were handed out, and not measured."""
    rare = counts < CROWD
    distinct, counts = distinct[rare], counts[rare]
    if len(distinct) < 2 * CROWD or (distinct % 1 != 0).any() or distinct[0] < 0:
        return False
    unique = len(distinct) >= 0.98 * counts.sum()
    if _SERIAL_NAME.search(name) and (unique or len(distinct) >= 100):
        return True
    lengths = {len(f"{number:.0f}") for number in distinct[[0, -1]]}
    unix_time = any(unit <= distinct[0] and distinct[-1] < 2 * unit for unit in (1e9, 1e12))
    if unique and len(lengths) == 1 and min(lengths) >= 9 and not unix_time:
        return True
    # Measurements as crowded as these would repeat more often.
    middle = slice(len(counts) // 10, -len(counts) // 10)
    repeats = (counts * (counts - 1))[middle].sum() / 2
    expected = counts[middle].sum() ** 2 / (2 * np.ptp(distinct[middle]) + 2)
    too_even = repeats < 0.7 * expected and pdtr(repeats, expected) < 0.005
    return bool(too_even and (unique or len(distinct) >= 100))


def _runs(rare: Ints, rows: Floats, least: float) -> list[tuple[int, int]]:
    """Cuts the rare values, in order, into runs of at least `least` rows."""
    runs, start, total = [], 0, rows.cumsum()
    while start < len(rare):
        stop = int(np.searchsorted(total, total[start] - rows[start] + least))
        if stop >= len(rare) or total[-1] - total[stop] < least:
            stop = len(rare) - 1
        runs.append((rare[start], rare[stop]))
        start = stop + 1
    return runs


def _between(distinct: Floats, at: int, side: int) -> float:
    """The roundest number in the middle of the gap beside a value."""
    if not 0 <= at + side < len(distinct):  # an extreme that ten rows share
        return float(distinct[at])
    gap, middle = abs(distinct[at + side] - distinct[at]), distinct[[at, at + side]].mean()
    return round(float(middle), 1 - floor(log10(gap)))


def _divides(step: float, distinct: Floats) -> bool:
    multiples = distinct / step
    error = np.abs(multiples - multiples.round())
    exact = step >= 1 or np.abs(multiples).max() > 1e4  # else allow for single precision
    return bool((error <= np.abs(multiples) * (1e-14 if exact else 2e-7)).all())


def _bundles(counts: Ints) -> Ints:
    """Levels of about equal size, each a run of cells."""
    if len(counts) <= _MOST_NUMBER_LEVELS:
        return np.arange(len(counts))
    # Capped, so that a spike such as 0 does not use up the levels of the other values.
    sizes = counts.clip(max=counts.sum() / _MOST_NUMBER_LEVELS)
    middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
    return np.unique((middles * _MOST_NUMBER_LEVELS).astype(int), return_inverse=True)[1]
