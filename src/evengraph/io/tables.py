"""Tables in files: delimited text, workbooks and Parquet."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from evengraph.errors import InputError
from evengraph.graph.spelling import key, match_columns
from evengraph.graph.table import Table
from evengraph.io.cells import escaped, exact_integers, typed
from evengraph.io.limits import check_shape
from evengraph.io.text import read_cells, with_header
from evengraph.io.xlsx import is_workbook, read_sheet, write_sheet

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
TABLE_SUFFIXES = (
    ".parquet",
    ".xlsx",
    *_TEXT_SUFFIXES,
    *(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES),
)


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def read_table(
    path: Path,
    names: Collection[str],
    verbatim: Collection[str] = (),
    *,
    sheet: str = "predictions",
    strict: bool = True,
) -> Table:
    """A typed table whose header has one of `names`. Columns in `verbatim` are read as ids.

    In a workbook, a sheet named `sheet` comes before the others. Unless `strict`, a column that
    cannot be typed is an error only once it is asked for.
    """
    _check_readable(path)
    if is_parquet(path):
        return _read_parquet(path)
    cells, separator = _cells(path, names, sheet)
    table = with_header(cells)
    _refuse_total_row(table)
    found = match_columns(table.frame.columns, verbatim)
    table = typed(table, separator, set(filter(None, found)))
    return table.without_faults() if strict else table


def read_edge_table(
    path: Path, names: Collection[str], ids: pd.Index, *, sheet: str = "pairs"
) -> Table:
    """An edge list. Its first row is a header only if its ends are not node ids.

    The ends stay ids, and other columns are typed. One that cannot be is an error only once it is
    asked for, with `Table.column` or `Table.optional_column`.
    """
    _check_readable(path)
    if is_parquet(path):
        return _read_parquet(path)
    numbered = pd.api.types.is_integer_dtype(ids)
    comments = numbered or not ids.str.match("#").any()
    cells, separator = _cells(path, names, sheet, comments=comments)
    first = cells.frame.iloc[0]
    ends = first.iloc[:2]
    is_node = pd.to_numeric(ends, errors="coerce").notna() if numbered else ends.isin(ids)
    named = {key(name) for name in names} <= set(first.dropna().map(key))
    if is_node.all() or (is_node.any() and not named):
        extra = (f"column {number}" for number in range(3, len(first) + 1))
        header = ["source", "target", *extra][: len(first)]
        table = Table(cells.frame.set_axis(header, axis=1), cells.name)
    else:
        table = with_header(cells)
    found = match_columns(table.frame.columns, names)
    unnamed = () if all(found) else table.frame.columns[:2]
    return typed(table, separator, {*filter(None, found), *unnamed})


def check_table_name(path: Path) -> None:
    """Refuses a name for output that promises another format, or is a saved model's file."""
    if not path.name.lower().endswith((".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet")):
        raise InputError(
            f"{path} is written as a table. End its name with .csv, .tsv, .xlsx or .parquet."
        )


def write_table(frame: pd.DataFrame, path: Path) -> None:
    if is_parquet(path):
        frame.to_parquet(path, index=False)
        return
    if is_workbook(path):
        write_sheet(frame, path)
        return
    texts = frame.select_dtypes(["str", "string", "object", "category"]).astype("str")
    frame = frame.assign(**{name: escaped(column) for name, column in texts.items()})
    header = escaped(pd.Series(frame.columns, dtype="str")).tolist()
    separator = "\t" if ".tsv" in path.name.lower() else ","
    packing = {"method": "gzip", "mtime": 0} if path.suffix.lower() == ".gz" else None
    frame.to_csv(
        path, sep=separator, index=False, header=header, lineterminator="\n", compression=packing
    )


def _cells(
    path: Path, names: Collection[str], sheet: str, *, comments: bool = False
) -> tuple[Table, str]:
    if is_workbook(path):
        return read_sheet(path, names, sheet), ","
    return read_cells(path, names, comments=comments)


def _check_readable(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".graphml", ".gexf", ".json", ".zip"):
        raise InputError(
            f"{path}: {path.suffix} files are not read as tables. Save it as CSV, xlsx or Parquet."
        )


def _refuse_total_row(table: Table) -> None:
    first = table.frame.iloc[:, :1].stack()
    totals = first.str.fullmatch(r"(grand )?totals?:?|sum:?", case=False, na=False)
    if len(first) > 1 and totals.iloc[-1] and totals.sum() == 1:
        raise table.error(-1, f"'{first.iloc[-1]}' looks like a row of totals. Remove the row.")


def _read_parquet(path: Path) -> Table:
    try:
        with pq.ParquetFile(path) as file:
            check_shape(path, file.metadata.num_rows, file.metadata.num_columns)
            table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is not a whole Parquet file. Save it again.") from error
    if (repeated := pd.Index(table.column_names).duplicated()).any():
        name = table.column_names[repeated.argmax()]
        raise InputError(f"{path}: the header has two columns '{name}'. Rename one.")
    frame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and pa.types.is_integer(column.type) and name in frame:
            frame[name] = exact_integers(column)
    return Table.of(frame, str(path))
