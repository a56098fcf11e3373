"""Another model's decisions, joined to a graph by id."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from evengraph.errors import InputError, listing, suggestion
from evengraph.graph.arrays import Floats, Ints, Mask
from evengraph.graph.features import kind_of, numbers_in
from evengraph.graph.graph import Graph
from evengraph.graph.ids import locate, node_ids
from evengraph.graph.labels import Labels, implied_positive
from evengraph.graph.spelling import Value, codes_among, key, levels, match_column
from evengraph.graph.table import Table
from evengraph.io.output import AnyPath
from evengraph.io.tables import read_table


@dataclass(frozen=True, eq=False)
class Predictions:
    labels: Labels  # the graph's; without any, the classes that the decisions show
    rows: Ints
    decisions: Ints
    scores: Floats | None

    @classmethod
    def of(
        cls,
        source: AnyPath | pd.DataFrame,
        graph: Graph,
        name: str = "decision",
        positive: Value | None = None,
    ) -> Self:
        """From a table with `id`, decisions under `name`, and perhaps `score`. A blank is none.

        `positive` is the decision that stands for the positive outcome, if it has another name.
        """
        id_name = graph.roles.id or "id"
        if isinstance(source, pd.DataFrame):
            table = Table.of(source, "The predictions table")
        else:
            table = read_table(Path(source), [name], verbatim=[id_name, "id"], strict=False)
        id_column = match_column(table.frame.columns, id_name) or table.column("id")
        node_ids(table, id_column)  # refuses an id that has two rows
        rows = locate(table, id_column, graph.ids)
        column = decision_column(table, name)
        if not (levels(table.frame[column]).codes >= 0).any():
            raise InputError(f"{table.name} has no decisions. Fill in its column '{column}'.")
        if positive is None:
            labels = _labels(graph, table.frame[column])
            decisions = _decision_codes(table, column, labels)
        else:
            labels, decisions = _in_other_words(graph, table.frame[column], positive)
        made = decisions >= 0
        scores = numbers_under(table, "score", made)
        return cls(labels, rows[made], decisions[made], None if scores is None else scores[made])


def decision_column(table: Table, name: str) -> str:
    if match_column(table.frame.columns, name) is None:
        raise InputError(
            f"{table.name} has no column '{name}'. Name the one that holds the decisions with "
            f"--decision. {suggestion(name, table.frame.columns)}"
        )
    return table.column(name)


def accepted(cells: pd.Series, positive: Value) -> Ints:
    """1 where the decision is `positive`, 0 for any other, and -1 for a blank."""
    codes, seen = codes_among(cells, [positive]), levels(cells).values
    if not (codes == 0).any() and len(seen) > 1:
        raise InputError(
            f"Column '{cells.name}' has no decision '{positive}'. Give --positive-decision one of "
            f"{listing(seen)}."
        )
    return np.select([codes == 0, codes == -2], [1, 0], -1)


def _in_other_words(graph: Graph, cells: pd.Series, positive: Value) -> tuple[Labels, Ints]:
    answers, labels = accepted(cells, positive), graph.labels
    if labels is None or not labels.known.any():
        return Labels((f"not {positive}", positive), np.full(len(graph), -1), 1), answers
    if labels.positive is None:
        raise InputError("--positive-decision needs the label's positive outcome. Add --positive.")
    if len(labels.classes) == 1:
        labels = replace(labels, classes=(*labels.classes, f"not {labels.classes[0]}"))
    return labels, _as_classes(answers, labels)


def _as_classes(answers: Ints, labels: Labels) -> Ints:
    other = next(code for code in range(len(labels.classes)) if code != labels.positive)
    return np.array([other, labels.positive, -1])[answers]


def _labels(graph: Graph, decisions: pd.Series) -> Labels:
    if graph.labels is not None and len(graph.labels.classes) > 1:
        return graph.labels
    # The label alone does not show both outcomes, so the decisions help to name them.
    known = graph.nodes.get(graph.roles.label, pd.Series(index=graph.nodes.index, dtype=object))
    both = pd.concat([known.astype(object), decisions.astype(object)]).rename(decisions.name)
    joined = Labels.of(both, graph.roles.positive, graph.roles.unlabelled)
    return Labels(joined.classes, joined.codes[: len(graph)], joined.positive)


def _decision_codes(table: Table, column: str, labels: Labels) -> Ints:
    """Decisions are the label's own values, or else a yes or no to its positive one."""
    cells = table.frame[column]
    codes = codes_among(cells, labels.classes)
    if (codes != -2).all():
        return codes
    yes = implied_positive({key(value) for value in levels(cells).values})
    if yes is not None and labels.positive is not None:
        meant = _as_classes(accepted(cells, yes), labels)
        shared = codes >= 0  # a value that is a class as well must mean the same both ways
        if (labels.outcomes(codes[shared]) == labels.outcomes(meant[shared])).all():
            return meant
    at = int((codes == -2).argmax())
    raise table.error(
        at,
        f"decision '{cells.iloc[at]}' is not a value of the label. Use {listing(labels.classes)}, "
        "or name the decision that stands for the positive outcome with --positive-decision. "
        "Scores belong in a column 'score'.",
    )


def numbers_under(table: Table, name: str, needed: Mask | bool = True) -> Floats | None:
    """None if the column is missing or empty. Else each `needed` row must have a number."""
    column = table.optional_column(name)
    if column is None or table.frame[column].isna().all():
        return None
    cells = table.frame[column]
    numbers = cells if kind_of(cells) == "number" else pd.to_numeric(cells, errors="coerce")
    scores = numbers_in(numbers, "number")
    if (lacking := needed & np.isnan(scores)).any():
        raise table.error(
            int(lacking.argmax()),
            f"column '{column}' holds no number. Fill in every row, or remove the column.",
        )
    return scores
