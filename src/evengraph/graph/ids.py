"""Node ids: kept digit for digit, and never passed through floats."""

from decimal import Decimal, InvalidOperation

import numpy as np
import pandas as pd

from evengraph.graph.arrays import Ints
from evengraph.graph.table import Table

_EXACT_FLOATS = 2**53
_ROUNDED = r"\d[.,]\d+[eE]\+(1[5-9]|[2-9]\d)"  # a long id, after a spreadsheet made it a number


def node_ids(table: Table, column: str | None) -> pd.Index:
    """The ids in a column; with no column, the row numbers from 0."""
    if column is None:
        return pd.RangeIndex(len(table.frame))
    ids = _exact(table, column)
    if not pd.api.types.is_integer_dtype(ids) and (rounded := ids.str.fullmatch(_ROUNDED)).any():
        at = int(rounded.argmax())
        raise table.error(
            at,
            f"id '{ids[at]}' was stored as a number, which has lost digits. Export the ids again, "
            "into cells that are formatted as text.",
        )
    repeated = ids.duplicated()
    if repeated.any():
        second = int(repeated.argmax())
        first = table.frame.index[(ids == ids[second]).argmax()]
        raise table.error(
            second, f"id '{ids[second]}' is also on row {first}. Give each node one row."
        )
    return ids


def locate(table: Table, column: str, ids: pd.Index) -> Ints:
    """The node that each cell of a column names."""
    asked = _exact(table, column)
    found = positions(asked, ids)
    if (found < 0).any():
        at = int((found < 0).argmax())
        hint = (
            "Nodes are numbered by row from 0; if a column holds their ids, name it with --id."
            if isinstance(ids, pd.RangeIndex)
            else "Add it to the node table, or remove the row."
        )
        raise table.error(at, f"'{asked[at]}' in column '{column}' is not a node's id. {hint}")
    return found


def likely_id(nodes: Table, edges: Table) -> str | None:
    """A column of the node table that could be the ids that the edges use."""
    asked = pd.Index(edges.frame.iloc[:100, :2].stack().astype("str"))
    for name, column in nodes.frame.select_dtypes(["str", "integer"]).items():
        if column.is_unique and asked.isin(column.astype("str")).all():
            return str(name)
    return None


def positions(asked: pd.Index, ids: pd.Index) -> Ints:
    """Where each of `asked` stands in `ids`, or -1."""
    if not pd.api.types.is_integer_dtype(ids):
        found = ids.get_indexer(asked.astype("str"))
        if (found >= 0).all() or not ids.str.fullmatch(r"[1-9]\d{0,14}\.0+|0\.0+").all():
            return found
        ids = ids.astype(float).astype(int)  # whole numbers that were saved as 1001.0
    if pd.api.types.is_integer_dtype(asked):
        run = range(int(ids[0]), int(ids[0]) + len(ids)) if len(ids) else range(0)
        if ids.dtype == asked.dtype == np.int64 and ids.equals(pd.RangeIndex(run)):
            found = asked.to_numpy() - run.start  # consecutive ids need no look-up
            found[(found < 0) | (found >= len(ids))] = -1
            return found
        return ids.get_indexer(asked)
    codes, texts = pd.factorize(asked)
    numbers = pd.Index([_whole_number(text) for text in texts.tolist()], dtype=object)
    return ids.astype(object).get_indexer(numbers)[codes]


def _whole_number(text: str) -> int | None:
    """Reads `3597` from `3.597e+03`, as NumPy saves it. `007` is another id than `7`."""
    if text[:1] == "0" and text[1:2].isdigit():
        return None
    try:
        number = Decimal(text.replace(",", ".") if text.endswith((",0", ",00")) else text)
    except InvalidOperation:
        return None
    # Beyond this size a number in float notation may already have lost digits.
    if not number.is_finite() or (abs(number) > _EXACT_FLOATS and not text.isdigit()):
        return None
    return int(number) if number == int(number) else None


def _exact(table: Table, column: str) -> pd.Index:
    """A column of ids as whole numbers or as text."""
    values = table.frame[column]
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype == object:
        values = values.astype(object).infer_objects()
    if values.isna().any():
        raise table.error(
            int(values.isna().argmax()),
            f"column '{column}' is empty. Fill in the id, or remove the row.",
        )
    if pd.api.types.is_integer_dtype(values):
        return pd.Index(values.to_numpy())
    if not pd.api.types.is_float_dtype(values):
        return pd.Index(values.astype("str").str.strip()).rename(None)
    numbers = values.to_numpy()
    inexact = (numbers % 1 != 0) | (np.abs(numbers) > 2 ** (np.finfo(numbers.dtype).nmant + 1))
    if inexact.any():
        at = int(inexact.argmax())
        raise table.error(
            at,
            f"id {numbers[at]} in column '{column}' is stored as a float, which loses digits. "
            "Store ids as whole numbers or text.",
        )
    return pd.Index(numbers.astype(np.int64))
