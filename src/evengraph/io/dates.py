"""Dates in the spellings that people use."""

from contextlib import suppress

import pandas as pd

from evengraph.graph.table import Table

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_LAST = r"(\d\d?)[-/.](\d\d?)[-/.](?:\d{4}|\d\d)(?:$|[ T,])"
DATE_PATTERN = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?($|[ T])"
    rf"|{_YEAR_LAST}"
    rf"|\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}[-., ]+\d{{2,4}}"
    rf"|{_MONTH}\.? \d\d?(st|nd|rd|th)?,? \d{{4}})"
)


def parse_dates(table: Table, column: pd.Series) -> pd.Series:
    """Times that name a zone come back in UTC."""
    zoned = column.str.contains(r":\d\d(?:\.\d+)? ?(?:Z|UTC|[-+]\d\d:?\d\d)$", na=False).any()
    with suppress(ValueError):
        return pd.to_datetime(column, format="ISO8601", utc=bool(zoned))
    parts = column.str.extract(f"^{_YEAR_LAST}").astype(float)
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    open_to_doubt = parts[0].notna() & (parts[0] != parts[1])
    if day_first == month_first and open_to_doubt.any():
        at = int(open_to_doubt.argmax())
        raise table.error(
            at,
            f"in '{column.iloc[at]}' (column '{column.name}') it is unclear which is the day and "
            "which the month. Write the dates as year-month-day, or --drop the column.",
        )

    def parse(cells: pd.Series, dayfirst: bool) -> pd.Series:
        return pd.to_datetime(cells, format="mixed", dayfirst=dayfirst, utc=True, errors="coerce")

    year_last = parts[0].notna()
    dates = parse(column.where(year_last), bool(day_first))
    dates = dates.where(year_last, parse(column.mask(year_last), False))
    impossible = dates.isna() & column.notna()
    if impossible.any():
        at = int(impossible.argmax())
        raise table.error(
            at, f"'{column.iloc[at]}' in column '{column.name}' is not a date. Correct or empty it."
        )
    return dates if zoned else dates.dt.tz_localize(None)
