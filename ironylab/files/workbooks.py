"""The sheets of an xlsx, xls or ods file, as rows of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ironylab.errors import StudyError
from ironylab.files.text import LARGEST

MOST_CELLS = 10_000_000  # empty ones take memory but hardly any bytes; 3,000 people fill 2 million
MOST_COLUMNS = 16_384  # as in Excel
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def refuse_many_cells(path: Path, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise StudyError(
            f"{path.name} is over the limit of {MOST_CELLS:,} cells, reaching row {rows:,} and "
            f"column {columns:,}; delete any stray cells, or split it."
        )
    if columns > MOST_COLUMNS:
        raise StudyError(
            f"{path.name} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}; save it with "
            "a row for each rating."
        )


@contextmanager
def unzipped(path: Path, data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > 2 * LARGEST:
                raise StudyError(
                    f"{path.name} unpacks to over the limit of {2 * LARGEST >> 20} MB; "
                    "split it, or save it as CSV."
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise StudyError(f"{path.name} is damaged or has a password; save it again.") from None


def is_workbook(path: Path, data: bytes) -> bool:
    if not data.startswith(ZIP):
        return data.startswith(OLD_EXCEL)
    with unzipped(path, data) as archive:
        return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def sheets(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    """Each sheet's rows from the first on, all of one length."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    if data.startswith(ZIP):
        # The reader sets aside memory for a sheet's whole rectangle, and aborts Python without it.
        with unzipped(path, data) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        for name, xml in parts.items():
            if name == "content.xml" or re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                extent = _ods_extent if name == "content.xml" else _xlsx_extent
                refuse_many_cells(path, *extent(xml))
        if any(b' t="e"' in xml for xml in parts.values()):
            data = _with_errors_as_text(parts)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        found = {}
        for name in (s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            refuse_many_cells(path, *(last + 1 for last in sheet.end or (0, 0)))
            rows = sheet.to_python(skip_empty_area=False)
            found[name] = [[c if isinstance(c, str) else _text(c) for c in row] for row in rows]
        return found
    except CalamineError:
        raise StudyError(
            f"{path.name} is not a readable workbook, or has a password; save it again."
        ) from None


def _with_errors_as_text(parts: dict[str, bytes]) -> bytes:
    """The reader would give #REF! as an empty cell, which would pass for no answer."""
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, re.sub(rb'(<(?:\w+:)?c [^<>]*?t=)"e"', rb'\1"str"', xml))
    return book.getvalue()


def _text(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    """The last row and column that hold something; a cell that is only coloured closes itself."""
    rows, letters = 0, b""
    for cell in re.finditer(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)', xml):
        rows = max(rows, int(cell[2]))
        if (len(cell[1]), cell[1]) > (len(letters), letters):
            letters = cell[1]
    return rows, sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _ods_extent(xml: bytes) -> tuple[int, int]:
    """The same, over all sheets. Here a row or a cell says how often it is repeated."""
    rows = columns = row = column = 0
    for tag in re.finditer(rb"<table:(?:covered-)?table(-row|-cell)?(?=[\s>/])([^>]*)", xml):
        repeated = re.search(rb'number-(?:rows|columns)-repeated="(\d+)"', tag[2])
        step = int(repeated[1]) if repeated else 1
        if tag[1] == b"-cell":
            column += step
            if b"value-type" in tag[2]:
                rows, columns = max(rows, row), max(columns, column)
        else:
            row, column = row + step if tag[1] else 0, 0
    return rows, columns
