"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the remedy; the command exits 2."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Values for a message, quoted, and cut short if there are many."""
    quoted = [f"'{value}'" for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(asked: str, known: Iterable[str]) -> str:
    """A sentence with the known names nearest to a misspelt one."""
    by_folded = {name.casefold(): name for name in known}
    near = get_close_matches(asked.casefold(), by_folded, n=3)
    if near:
        return f"Did you mean {listing(by_folded[name] for name in near)}?"
    return f"Choose from {listing(by_folded.values(), most=12)}."
