"""Answering scored rows one by one."""

import csv
from bisect import bisect_right
from collections.abc import Iterable
from math import inf, isfinite
from typing import TextIO

import pandas as pd

from evengraph.decide.stream import FairStream
from evengraph.errors import InputError
from evengraph.graph.groups import MOST_NUMERIC_GROUPS, Groups
from evengraph.graph.labels import NO_ANSWER, implied_positive
from evengraph.graph.roles import Roles
from evengraph.graph.spelling import key, match_column
from evengraph.io.rows import Rows
from evengraph.progress import say

_WHERE = "Standard input"


def answer_rows(
    lines: Iterable[str],
    out: TextIO,
    stream: FairStream,
    roles: Roles,
    score: str = "score",
    decision: str = "decision",
) -> None:
    """Writes each row back with a `decision` of 0 or 1, before it reads the next."""
    rows = Rows(lines, [*roles.sensitive, score], _WHERE)
    cuts = {rows.position(name): values for name, values in roles.bins.items()}
    places = dict.fromkeys(map(rows.position, roles.sensitive))
    for at in cuts.keys() - places.keys():
        raise InputError(f"--bins cuts a sensitive column; '{rows.header[at]}' is not one.")
    groupings = {at: _Grouping(rows.header[at], cuts.get(at)) for at in places}
    scores, labels = rows.position(score), rows.position(roles.label) if roles.label else None
    if match_column(rows.header, decision):
        raise InputError(
            f"{_WHERE} already has a column '{decision}'. Name the new one with --decision COL."
        )
    writer = csv.writer(out, delimiter=rows.separator, lineterminator="\n")
    writer.writerow([*rows.header, decision])
    out.flush()
    outcomes: set[bool | None] = set()
    for cells in rows:
        try:
            parts = [group_of(cells[at]) for at, group_of in groupings.items()]
            outcome = None if labels is None else _outcome(cells[labels], roles)
            outcomes.add(outcome)
            accept = stream.decide(
                _score(cells[scores], rows.header[scores]),
                " & ".join(parts) if all(parts) else None,
                outcome,
            )
        except InputError as error:
            raise rows.error(error) from None
        writer.writerow([*cells, int(accept)])
        out.flush()
    if roles.positive is not None and outcomes - {None} == {False}:
        say(f"No row has the label '{roles.positive}', so check --positive before the accuracy.")


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if isfinite(number) else None


def _score(cell: str, column: str) -> float:
    text = cell.strip()
    if (number := _number(text.removesuffix("%"))) is None:
        raise InputError(f"'{cell}' in column '{column}' is not a score. Give one from 0 to 1.")
    return number / 100 if text.endswith("%") else number


def _outcome(cell: str, roles: Roles) -> bool | None:
    value = key(cell)
    if not value or (roles.unlabelled is not None and value == key(roles.unlabelled)):
        return None
    positive = implied_positive({value}) if roles.positive is None else key(roles.positive)
    if value in NO_ANSWER and value != positive:
        return None
    if positive is None:
        raise InputError(
            f"label '{roles.label}' holds '{cell}'. Say which value is the positive outcome with "
            "--positive, or which means no label with --unlabelled."
        )
    return value == positive


class _Grouping:
    """The group that a cell of one sensitive column names, or nothing."""

    def __init__(self, column: str, cuts: tuple[float, ...] | None) -> None:
        self.column, self.cuts = column, cuts
        self.numbers: set[float] = set()
        if cuts:
            one_of_each = pd.DataFrame({column: [-inf, *cuts]})
            self.ranges = Groups.of(one_of_each, Roles((column,), bins={column: cuts})).names

    def __call__(self, cell: str) -> str:
        number = _number(cell)
        if self.cuts and cell.strip():
            if number is None:
                raise InputError(f"--bins cuts numbers, and '{self.column}' holds '{cell}'.")
            return self.ranges[bisect_right(self.cuts, number)]
        if number is None:
            return cell.strip()
        self.numbers.add(number)
        if number % 1 or len(self.numbers) > MOST_NUMERIC_GROUPS:
            raise InputError(
                f"column '{self.column}' holds '{cell}', and only up to {MOST_NUMERIC_GROUPS} "
                f"whole numbers count as groups. Cut it into ranges with --bins {self.column}=A,B."
            )
        return key(cell)
