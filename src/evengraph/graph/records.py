"""A networkx graph as a node table and an edge table. It needs no import of networkx."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from evengraph.graph.spelling import key


class Records(NamedTuple):
    nodes: pd.DataFrame
    edges: pd.DataFrame  # the two ends come first


def records_of(network: Any, id_name: str, ends: Iterable[str] = ("source", "target")) -> Records:
    """The nodes' keys become the column `id_name`, and attributes the other columns."""
    keys, links = _column(list(network)), list(network.edges(data=True))
    nodes = _attributes([values for _, values in network.nodes(data=True)])
    ends_of = {name: _column([link[at] for link in links]) for at, name in enumerate(ends)}
    return Records(
        _joined({id_name: keys}, nodes), _joined(ends_of, _attributes([link[2] for link in links]))
    )


def _attributes(rows: list[Mapping[Any, Any]]) -> dict[str, pd.Series]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {str(name): _column([row.get(name) for row in rows]) for name in names}


def _column(values: list[Any]) -> pd.Series:
    column = pd.Series(values, dtype=object)
    if column.isna().any() and pd.api.types.infer_dtype(column) in ("integer", "boolean"):
        return pd.Series(pd.array(values))  # as floats, large whole numbers would lose digits
    return column.infer_objects()


def _joined(keys: dict[str, pd.Series], attributes: dict[str, pd.Series]) -> pd.DataFrame:
    """An attribute that has a key column's name gets another, unless it only repeats the key."""
    columns, by_name = dict(keys), {key(name): column for name, column in keys.items()}
    for name, column in attributes.items():
        if key(name) not in by_name:
            columns[name] = column
        elif not column.equals(by_name[key(name)]):
            columns[f"{name} attribute"] = column
    return pd.DataFrame(columns)
