"""What a result says, apart from how it is shown. Every string is plain text, never markup."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Grid:
    """A table. The first column names the rows, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


type Block = str | Grid


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    findings: Sequence[str]  # the plain sentences that open it
    sections: Sequence[Section] = ()
