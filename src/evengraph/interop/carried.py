"""What another library's graph has no place for travels beside it, as one JSON text."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from evengraph.graph.graph import Graph
from evengraph.graph.roles import Roles
from evengraph.graph.spelling import plain

KEY = "evengraph"


def carry(graph: Graph, **more: Any) -> str:
    return json.dumps({"roles": asdict(graph.roles) | {"source": None, "target": None}} | more)


def carried(text: object) -> dict[str, Any]:
    return json.loads(text) if isinstance(text, str) else {}


def roles_with(given: Roles, facts: Mapping[str, Any], columns: Collection[str]) -> Roles:
    """The given roles over the carried ones, as far as those columns are still there."""
    old = Roles.of(**facts.get("roles", {}))
    kept = replace(
        old,
        sensitive=tuple(name for name in old.sensitive if name in columns),
        label=old.label if old.label in columns else None,
        id=old.id if old.id in columns else None,
        drop=tuple(name for name in old.drop if name in columns),
    )
    return given.over(kept)


def types_of(frame: pd.DataFrame) -> dict[str, Any]:
    """Each column's type by name, and a category's by its values."""
    return {
        name: {"categories": [*map(plain, dtype.categories)], "ordered": dtype.ordered}
        if isinstance(dtype, pd.CategoricalDtype)
        else str(dtype)
        for name, dtype in frame.dtypes.items()
    }


def with_types(frame: pd.DataFrame, types: Mapping[str, Any]) -> pd.DataFrame:
    """The columns in their earlier order, and their earlier types unless a value would change."""
    columns = {}
    for name in dict.fromkeys([*types, *frame.columns]):
        column = columns[name] = frame.get(name, pd.Series(None, frame.index, object))
        if name not in types:
            continue
        dtype = pd.CategoricalDtype(**types[name]) if isinstance(types[name], dict) else types[name]
        present = column.dropna()
        if isinstance(dtype, pd.CategoricalDtype) and not present.isin(dtype.categories).all():
            continue
        with suppress(TypeError, ValueError, OverflowError):
            if (cast := column.astype(dtype)).dropna().tolist() == present.tolist():
                columns[name] = cast
    return pd.DataFrame(columns)
