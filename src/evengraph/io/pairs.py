"""A table of pairs of nodes: questions for a link model, or another system's answers."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from evengraph.errors import InputError, listing
from evengraph.graph.arrays import Ints
from evengraph.graph.graph import Graph
from evengraph.graph.ids import locate
from evengraph.graph.spelling import match_columns
from evengraph.graph.table import Table
from evengraph.io.output import AnyPath
from evengraph.io.tables import read_edge_table

type PairSource = AnyPath | pd.DataFrame

_ENDS = ("source", "target")


class Pairs(NamedTuple):
    table: Table
    rows: Ints  # (n, 2) row numbers, in the table's order


def read_pairs(source: PairSource, graph: Graph, *, loops: bool = False) -> Pairs:
    """The ends are `source` and `target`, or named as the graph's are, or the first two columns."""
    if isinstance(source, pd.DataFrame):
        table = Table.of(source, "The table of pairs")
    else:
        table = read_edge_table(Path(source), _ENDS, graph.ids)
    columns = table.frame.columns
    if len(columns) < 2 or table.frame.empty:
        raise InputError(f"{table.name} has no pairs. It needs rows with a source and a target.")
    named = (match_columns(columns, names) for names in (_ENDS, graph.edge_columns))
    ends = next((found for found in named if all(found)), columns[:2])
    # A row of two mistyped ids would pass for a header, and be lost.
    if all(re.search(r"\d.*\d", str(end)) for end in ends) and not isinstance(source, pd.DataFrame):
        raise InputError(
            f"{table.name}: the first row has {listing(ends)}, which are not nodes' ids. Correct "
            "them or, if that is a header, name the columns source and target."
        )
    rows = np.column_stack([locate(table, str(end), graph.ids) for end in ends])
    if not loops and (own := rows[:, 0] == rows[:, 1]).any():
        at = int(own.argmax())
        raise table.error(at, f"'{graph.ids[rows[at, 0]]}' is paired with itself. Remove the row.")
    return Pairs(table, rows)
