"""Some nodes, named on the command line or in a file."""

from collections.abc import Iterable
from os.path import isfile
from pathlib import Path

import pandas as pd

from evengraph.errors import InputError, listing
from evengraph.graph.graph import Graph
from evengraph.graph.ids import locate, positions
from evengraph.graph.table import Table
from evengraph.io.tables import read_edge_table


def read_ids(words: Iterable[str], graph: Graph) -> pd.Index:
    """Each word is an id, a file of ids, or ids with commas between them."""
    rows = [locate(*_table_of(word, graph), graph.ids) for word in words]
    return graph.ids[[row for part in rows for row in part]]


def _table_of(word: str, graph: Graph) -> tuple[Table, str]:
    is_id = positions(pd.Index([word.strip()]), graph.ids)[0] >= 0
    if is_id or not isfile(word):  # noqa: PTH113 (a long list of ids is too long a name for Path)
        ids = [word] if is_id else word.strip(", ").split(",")
        return Table.of(pd.DataFrame({"id": ids}), "--for"), "id"
    name = graph.roles.id or "id"
    table = read_edge_table(Path(word), [name], graph.ids)
    columns = list(table.frame.columns)
    if found := table.optional_column(name) or table.optional_column("id"):
        return table, found
    if columns == ["source"]:  # as the reader names a column without a header
        return table, "source"
    raise InputError(
        f"{word} starts with {listing(columns)}, which is neither one node's id nor the header "
        f"'{name}'. Put one id on each line."
    )
