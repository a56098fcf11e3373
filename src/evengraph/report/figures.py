"""Figures in words. An undefined figure is None or NaN, and never shows as a number."""

from math import isfinite

UNDEFINED = "undefined"


def number(value: float | None, digits: int = 2) -> str:
    return f"{value:z,.{digits}f}" if value is not None and isfinite(value) else UNDEFINED


def percent(share: float | None, digits: int = 1) -> str:
    return f"{share:z.{digits}%}" if share is not None and isfinite(share) else UNDEFINED


def points(gap: float | None) -> str:
    """A difference of two shares, in percentage points."""
    return number(None if gap is None else 100 * gap, 1)


def bound_in_points(max_gap: float) -> str:
    size = f"{100 * max_gap:g}"
    return f"the bound of {size} point{'' if size == '1' else 's'}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
