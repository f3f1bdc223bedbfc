"""Users' tables as people really save them. Every one comes in by `open_pages` and `find_table`."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import compress, islice
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from ironylab.errors import StudyError, note
from ironylab.files import workbooks
from ironylab.files.text import APOSTROPHE, LARGEST, decode, encoding_note, read_bytes
from ironylab.prose import listing, plain

TABLES = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
SEPARATORS = ",;\t|"
TITLE_ROWS = 30  # how far down the header may be
INVISIBLE = "\ufeff\u200b\u200e\u200f"  # spaces of no width, and marks of direction
NUMERAL = re.compile(r"[-+\d.,]+")

type Row = tuple[int, list[str]]  # its number in the file, and its cells
type IsHeader = Callable[[list[str]], bool]

csv.field_size_limit(LARGEST)  # jsPsych keeps whole pages and pictures in a cell


class NoData(StudyError):
    """A file or sheet with nothing in it, which need not stop the reading of others."""


@dataclass
class Page:
    """A text file, or one sheet of a workbook, in which the table has yet to be found."""

    path: Path
    text: str = ""
    encoding: str = ""  # unless it is Unicode
    rows: list[list[str]] = field(default_factory=list)
    title: str = ""  # of a sheet among several
    part: str = ""  # the same by number, since a title could identify someone


@dataclass
class Sheet:
    """A user's table as text, indexed by its row numbers in the file."""

    path: Path
    cells: pd.DataFrame
    lines: pd.Series | None = None  # the file's row numbers, where several rows share one
    headings: dict[str, str] = field(default_factory=dict)  # the file's, for renamed columns

    def line_numbers(self) -> pd.Series:
        return self.cells.index.to_series() if self.lines is None else self.lines

    def error(self, row: Any, column: str, problem: str) -> StudyError:
        line = self.line_numbers()[row]
        heading = self.headings.get(column, column)
        return StudyError(f"{self.path.name}, row {line}, column {heading}: {problem}.")

    def parse(self, column: str, meaning: Callable[[str], Any], expected: str) -> pd.Series:
        """What each cell of a column means. One whose meaning is None is an error."""

        def checked(text: str) -> Any:
            meant = meaning(text)
            if meant is None:
                seen = f"'{text[:40]}'" if text else "an empty cell"
                row = self.cells[column].eq(text).idxmax()
                raise self.error(row, column, f"{seen} is not {expected}")
            return meant

        return each(self.cells[column], checked)

    def names(self, column: str, known: Iterable[str], labels: Mapping[str, str] = {}) -> pd.Series:
        """A column of known names, each written as the name or its label in any case or spacing."""
        known = list(known)
        names = spellings(known, labels)
        return self.parse(column, lambda text: names.get(plain(text)), f"one of {', '.join(known)}")

    def filled(self, column: str) -> pd.Series:
        return self.parse(column, lambda text: text or None, "allowed here")

    def languages(self, default: str) -> pd.Series:
        if "language" not in self.cells:
            return pd.Series(default, index=self.cells.index)
        return self.cells["language"].map(lambda text: language_code(text, default))


def each(cells: pd.Series, meaning: Callable[[str], Any]) -> pd.Series:
    """What each cell means. A column repeats a few texts, and each is looked at once."""
    codes, texts = pd.factorize(cells.to_numpy())
    return pd.Series(pd.Series(map(meaning, texts)).array[codes], cells.index, name=cells.name)


def spellings(names: list[str], labels: Mapping[str, str]) -> dict[str, str]:
    """From the plain form of each name, and of its label, to the name."""
    by_label = {plain(labels.get(name, name)): name for name in names}
    return by_label | {plain(name): name for name in names}


def language_code(text: str, default: str) -> str:
    names = {"english": "en", "chinese": "zh", "中文": "zh", "": default}
    return names.get(plain(text), plain(text).split("_")[0])


def read_sheet(
    path: Path,
    required: list[str],
    optional: Iterable[str] | None = (),
    other_names: Mapping[str, str] = {},
    advice: str = "",
) -> Sheet:
    """The named columns of a file's one table, under their plain names.

    If `optional` is None, it has all the columns. `other_names` leads from plain headings to our
    names, in order of preference. `advice` follows the message for a missing column.
    """

    def is_header(row: list[str]) -> bool:
        return set(required) <= set(_headings(row, other_names))

    page = _page_with_table(path, is_header)
    if page.encoding:
        note(encoding_note(path.name, page.encoding, page.text))
    cells = find_table(page, is_header)
    headings = _headings(cells.columns, other_names)
    absent = [name for name in required if name not in headings]
    if absent:
        raise StudyError(
            f"{path.name} has no column {listing(absent)}; it needs {', '.join(required)}.{advice}"
        )
    if optional is not None:
        wanted = {*required, *optional}
        headings = {name: heading for name, heading in headings.items() if name in wanted}
    refuse_two_columns(path, cells.columns, headings.values())
    chosen = cells[list(headings.values())].set_axis(list(headings), axis=1)
    renamed = {name: heading for name, heading in headings.items() if name != plain(heading)}
    return Sheet(path, chosen.replace(APOSTROPHE, "", regex=True), headings=renamed)


def _headings(header: Iterable[str], other_names: Mapping[str, str]) -> dict[str, str]:
    """The file's heading for each of our names."""
    free = {plain(cell): cell for cell in header}
    chosen = {}
    for theirs, ours in other_names.items():
        if theirs in free and ours not in chosen:
            chosen[ours] = free.pop(theirs)
    return free | chosen


def refuse_two_columns(path: Path, columns: Iterable[str], names: Iterable[str]) -> None:
    """Stop if one of these names heads two columns, since either could be meant."""
    twice = {plain(column.removesuffix("#2")) for column in columns if column.endswith("#2")}
    for name in map(plain, names):
        if name in twice:
            raise StudyError(f"{path.name} has two columns for {name}; remove or rename one.")


def _page_with_table(path: Path, is_header: IsHeader) -> Page:
    pages = open_pages(path, read_bytes(path))
    fitting = []
    for page in pages:
        top = page.rows[:-1][:TITLE_ROWS]  # a header needs a row below it
        if any(_filled(row) > 1 and is_header(row) for row in top):
            fitting.append(page)
    if len(fitting) > 1:  # reading one would lose the other's rows unnoticed
        raise StudyError(
            f"{path.name} has such tables in the sheets {fitting[0].title} and "
            f"{fitting[1].title}; save each sheet that you want as a file of its own."
        )
    return (fitting or pages)[0]


def open_pages(path: Path, data: bytes) -> list[Page]:
    """A file's text, or each of its sheets that holds anything."""
    if not workbooks.is_workbook(path, data):
        return [Page(path, *decode(data, path.name))]
    pages = []
    for number, (title, rows) in enumerate(workbooks.sheets(path, data).items(), 1):
        if rows:
            named = path.with_name(f"{path.name}, sheet {title.replace('/', ' ')}")
            pages.append(Page(named, rows=rows, title=title, part=f", sheet {number}"))
    if len(pages) > 1:
        return pages
    return [Page(path, rows=pages[0].rows if pages else [])]


def find_table(page: Page, is_header: IsHeader) -> pd.DataFrame:
    """A page's table, from its header on, with the separator that makes it one.

    The header is the first row that `is_header` accepts. If there is none, it is the first
    well-filled row, by the separator that fills most cells.
    """
    tops: dict[str, list[list[str]]] = {}
    for separator in SEPARATORS:
        tops[separator] = top = []
        try:
            for _, cells in islice(_rows(page, separator), TITLE_ROWS):
                top.append(cells)
                if len(cells) > workbooks.MOST_COLUMNS:  # refused, unless the separator is another
                    break
                if _filled(cells) > 1 and is_header(cells):
                    return _table(page, separator, top)
        except _OpenQuote:
            if top and is_header(top[-1]):
                raise
            # A wrong separator can make quotes look unclosed. The right one will fail again.
    separator = max(tops, key=lambda one: median([*map(_filled, tops[one][-10:])] or [0]))
    top = tops[separator]
    if not top:
        raise NoData(f"{page.path.name} is empty.")
    most = max(map(_filled, top))
    start = next(n for n, cells in enumerate(top) if _filled(cells) >= 0.6 * most)
    if _names_groups(top[start : start + 3]):
        start += 1
    return _table(page, separator, top[: start + 1])


class _OpenQuote(StudyError):
    """A quote that never closes, which would swallow the rows below it."""


def _names_groups(rows: list[list[str]]) -> bool:
    """Whether the first of three rows only groups the columns, which the second names."""
    if len(rows) < 3:
        return False
    groups, names, first = rows
    repeats = len(set(groups)) < len(groups)
    coarser = "" in groups or len(set(groups)) < len(set(names))
    are_words = all(names) and not any(map(NUMERAL.fullmatch, names))
    return repeats and coarser and are_words and any(map(NUMERAL.fullmatch, first))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _table(page: Page, separator: str, top: list[list[str]]) -> pd.DataFrame:
    """The rows below `top`, whose last row is the header."""
    path, header = page.path, top[-1]
    width = len(header)
    workbooks.refuse_many_cells(path, 1, width)
    body: dict[int, list[str]] = {}
    for number, cells in islice(_rows(page, separator), len(top), None):
        if any(cells[width:]):
            raise StudyError(
                f"{path.name}, row {number}: more cells than the header has columns; "
                "put quotes round any cell that holds the separator."
            )
        if len(body) * width > workbooks.MOST_CELLS:
            workbooks.refuse_many_cells(path, number, width)
        if cells != header:  # files pasted end to end repeat their header
            body[number] = cells[:width] + [""] * (width - len(cells))
    if not body:
        raise NoData(f"{path.name} has a header but no rows.")
    if len(top) > 1 and len(top[-2]) == width:  # a heading may be merged with the cell above it
        header = [cell or above for cell, above in zip(header, top[-2], strict=True)]
    grid = np.array(list(body.values()), dtype=object)
    used = np.array([bool(cell) for cell in header])
    used[~used] = grid[:, ~used].astype(bool).any(axis=0)  # one stray cell widens a whole sheet
    names = list(compress(distinct(header), used))
    return pd.DataFrame(grid[:, used], list(body), names, dtype=str)


def distinct(header: Iterable[str]) -> list[str]:
    """A name for each column. Forms repeat a question for every story: Q, Q#2, Q#3."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        name = plain(cell)
        seen[name] += 1
        numbered = f"{cell}#{seen[name]}" if seen[name] > 1 else cell
        names.append(numbered if name else f"column {position}")
    return names


def _rows(page: Page, separator: str) -> Iterator[Row]:
    """The rows that hold anything."""
    clean = cache(_clean)  # a table repeats a few texts many times
    for number, raw in enumerate(page.rows or _split(page, separator), 1):
        cells = list(map(clean, raw))
        if any(cells):
            yield number, cells


def _clean(text: str) -> str:
    """Without what cannot be seen: outer spaces, split accents and Excel's carriage returns."""
    text = text.replace("_x000D_", "").replace("\r\n", "\n").strip().strip(INVISIBLE)
    return unicodedata.normalize("NFC", text)


def _split(page: Page, separator: str) -> Iterator[list[str]]:
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    lines = io.StringIO(page.text).readlines()
    reader = csv.reader(lines, **dialect)
    start = 0
    try:
        for cells in reader:
            # A row of several lines is read again strictly, but for spaces after a closing quote.
            if reader.line_num > start + 1 and len(cells) > 1:
                block = "".join(lines[start : reader.line_num])
                block = re.sub(r'" +(?=[,;\t|\n]|$)', '"', block)
                list(csv.reader(io.StringIO(block), strict=True, **dialect))
            start = reader.line_num
            yield cells
    except csv.Error:
        raise _OpenQuote(f"{page.path.name}, line {start + 1}: a quote is never closed.") from None
