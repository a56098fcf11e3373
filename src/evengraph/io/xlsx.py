"""Excel workbooks. Cells are read as text, and then typed like those of any other table."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evengraph.errors import InputError, listing
from evengraph.graph.spelling import key
from evengraph.graph.table import Table
from evengraph.io.limits import CHUNK, MOST_XML_BYTES, check_size
from evengraph.io.text import HEAD_LINES, header_likeness

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767
_EXACT = 10**15  # Excel keeps 15 digits of a number
_FIRST_DAY = datetime(1900, 3, 1)  # its calendar is wrong before this


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def has_sheet(path: Path, name: str) -> bool:
    with _opened(path) as book:
        return name in map(key, book.sheet_names)


def read_sheet(path: Path, names: Collection[str], usual: str) -> Table:
    """The cells from the header on, of the sheet named `usual` or the one that fits `names`."""
    wanted = {key(name) for name in names}
    with _opened(path) as book:
        shown = [
            sheet.name
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
        sheets = {}
        for name in [name for name in shown if key(name) == usual] or shown:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            if sheet.height:
                top = sheet.to_python(skip_empty_area=False, nrows=HEAD_LINES)
                sheets[name] = sheet, [[_text(cell) or "" for cell in row] for row in top]
        fits = {
            name: max(len(wanted.intersection(map(key, row))) for row in head)
            for name, (_, head) in sheets.items()
        }
        best = [name for name in fits if fits[name] == max(fits.values())]
        if not best:
            raise InputError(f"{path} is empty. It needs a header and rows.")
        if len(best) > 1:
            raise InputError(
                f"{path} has the sheets {listing(best)}, and it is unclear which to read. "
                f"Rename that one to '{usual}', or save it in a file of its own."
            )
        sheet, head = sheets[best[0]]
        rows = sheet.to_python(skip_empty_area=False)
    used = [at for at, column in enumerate(zip(*head, strict=True)) if any(column)]
    likeness = [header_likeness([row[at] for at in used], wanted) for row in head]
    start = max(range(len(head)), key=lambda at: (*likeness[at], any(head[at])))
    for (first, at), (last, _) in sheet.merged_cell_ranges:
        if start < first < len(rows) and at < len(rows[0]):  # it shows one value for all its rows
            for row in rows[first : last + 1]:
                row[at] = rows[first][at]
    columns = {
        str(at): pd.array([_text(cell) for cell in column], "str")
        for at, column in enumerate(zip(*rows[start:], strict=True))
    }
    frame = pd.DataFrame(columns, index=pd.RangeIndex(start + 1, len(rows) + 1))
    frame = frame.dropna(how="all").dropna(how="all", axis=1)
    if frame.empty:
        raise InputError(f"{path} is empty. It needs a header and rows.")
    return Table(frame, f"{path}, sheet '{best[0]}'" if len(shown) > 1 else str(path))


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            check_size(path, size, MOST_XML_BYTES, packed=path.stat().st_size)
            for member in archive.infolist():  # one that understates its size fails its checksum
                with archive.open(member) as file:
                    while file.read(CHUNK):
                        pass
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except (BadZipFile, CalamineError, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx without a "
            "password or stray cells far from the table, or as CSV."
        ) from error


def _text(cell: Any) -> str | None:
    match cell:
        case float() if cell.is_integer() and abs(cell) < _EXACT:
            return str(int(cell))
        case float() if abs(cell) >= _EXACT:
            return f"{cell:.15e}"  # as an id, this is refused for having lost digits
        case float():
            text = repr(cell)
            return f"{text}0" if text[-4:-3] == "." else text  # 1.234 could be over a thousand
        case timedelta():
            return _text(cell.total_seconds())
        case date():
            return cell.isoformat()
    return str(cell).strip() or None


def misfit(frame: pd.DataFrame) -> str | None:
    """Why a table does not fit in a sheet, if it does not."""
    if len(frame) > _MOST_ROWS:
        return f"{len(frame):,} rows, and a sheet holds {_MOST_ROWS:,} below its header"
    if frame.shape[1] > _MOST_COLUMNS:
        return f"{frame.shape[1]:,} columns, and a sheet holds {_MOST_COLUMNS:,}"
    for name, column in frame.select_dtypes(["str", "string", "object", "category"]).items():
        if (column.astype("str").str.len() > _MOST_CHARACTERS).any():
            return f"a text in '{name}' longer than a cell's {_MOST_CHARACTERS:,} characters"
    return None


def write_sheet(frame: pd.DataFrame, path: Path) -> None:
    """Text is never a formula or a link, and what Excel would change is written as text."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if reason := misfit(frame):
        raise InputError(f"{path.name} would have {reason}. End its name with .csv or .parquet.")
    columns = [_cells(column) for _, column in frame.items()]
    timed = any(
        isinstance(cell, datetime) and cell.time() != datetime.min.time()
        for column in columns
        for cell in column
    )
    packed = BytesIO()
    with TemporaryDirectory(dir=path.parent) as parts:
        day = "yyyy-mm-dd hh:mm:ss" if timed else "yyyy-mm-dd"
        book = Workbook(
            packed, {"constant_memory": True, "tmpdir": parts, "default_date_format": day}
        )
        book.set_properties({"created": datetime(2000, 1, 1)})  # equal tables give equal files
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.set_column(0, len(columns) - 1, 20)
        sheet.freeze_panes(1, 0)
        try:
            with sheet.row_data_fh:  # left open on a full disk, it would complain again at exit
                sheet.write_row(0, 0, [str(name) for name in frame.columns])
                for number, row in enumerate(zip(*columns, strict=True), start=1):
                    sheet.write_row(number, 0, row)
                book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(packed.getvalue())


def _cells(column: pd.Series) -> list[Any]:
    cells = column.astype(object).where(column.notna(), None).tolist()
    if all(map(_is_safe, cells)):
        return cells
    return [None if cell is None else str(cell) for cell in cells]


def _is_safe(cell: Any) -> bool:
    match cell:
        case int():
            return abs(cell) < _EXACT
        case float():
            return abs(cell) < float("inf")
        case datetime():
            return cell.tzinfo is None and cell >= _FIRST_DAY
        case date():
            return cell >= _FIRST_DAY.date()
    return cell is None or isinstance(cell, str)
