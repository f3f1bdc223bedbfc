"""One export as a table of text, with what its format tells about the people in it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ironylab.files.sheets import Sheet
from ironylab.names import FACTS
from ironylab.prose import plain

IDENTIFIERS = ["participant", "submission", "account"]
JATOS = "study_result_"  # its folder for a sitting, with a file for each part of the study


class Events(NamedTuple):
    """How a tool records answers if all of them share one column."""

    answer: str
    element: str  # the column that names the scale or question
    where: str = ""  # the rows that hold answers, as a codebook would say it

    def of(self, name: str) -> str:
        return "; ".join(filter(None, [self.where, f"{self.element}={name}"]))


@dataclass
class Source(Sheet):
    format: str = ""
    layout: str = "wide"  # a row a person; "long": a row a rating; "trials": a row an event
    roles: dict[str, str] = field(default_factory=dict)  # role → column
    questions: dict[str, str] = field(default_factory=dict)  # column → its text in other headers
    machinery: set[str] = field(default_factory=set)  # the tool's own columns, never ratings
    from_zero: pd.Series | None = None  # rows whose answer is a position, counted from 0
    skip_codes: tuple[int, ...] = ()  # the numbers that the tool writes for "not answered"
    former_ids: set[str] = field(default_factory=set)  # columns that `derive` took over from
    events: Events | None = None
    runs: pd.Series | None = None  # each row's sitting, where the file's structure tells
    unclear: bool = False  # nothing in the file says which rows are one person's
    part: str = ""  # which sheet of a workbook, or which file of an archive
    encoding: str = ""  # unless it is Unicode

    @property
    def tool(self) -> str:
        """The format, however it was saved."""
        return self.format.split()[0]

    def distinct(self, column: str) -> set[str]:
        """What a column holds, if the file has it."""
        return set(self.cells[column].unique()) - {""} if column in self.cells else set()

    def quotable_text(self) -> str:
        """The headings, and the cells of the columns that are not known to identify anyone."""
        closed = self.cells.columns.intersection([*self.machinery, *self.identifiers()])
        return " ".join([*self.cells.columns, *self.cells.drop(columns=closed).to_numpy().flat])

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that the file has, in any case or spacing."""
        columns = _by_name(tuple(self.cells.columns))
        for name in map(squeezed, names):
            if name in columns:
                return columns[name]
        return None

    def named_like(self, pattern: str) -> set[str]:
        """The columns in whose plain names the pattern is found."""
        return {column for column in self.cells if re.search(pattern, plain(column))}

    def assign(self, role: str, *names: str) -> None:
        column = self.find(*names)
        if column:
            self.roles[role] = column

    def derive(self, role: str, values: pd.Series | str) -> None:
        """Give a role to values that the file implies but does not hold."""
        if role in IDENTIFIERS and role in self.roles:
            self.former_ids.add(self.roles[role])
        self.cells[f"({role})"] = pd.Series(values, self.cells.index).astype(str).fillna("")
        self.roles[role] = f"({role})"

    def respondents(self) -> pd.Series:
        """For each row, a name for its person and sitting."""
        columns = [self.roles[role] for role in ("participant", "submission") if role in self.roles]
        person, sitting = self.cells[columns[0]], self.cells[columns[-1]]
        return sitting.where(sitting.str.startswith(JATOS), person + "\n" + sitting)

    def known_columns(self) -> set[str]:
        """Those that are the tool's own, or tell of the person, and so hold no ratings."""
        return {*self.machinery, *self.roles.values(), *self.former_ids}

    def identifiers(self) -> set[str]:
        return self.former_ids | {self.roles[role] for role in IDENTIFIERS if role in self.roles}


@lru_cache(maxsize=1 << 14)
def squeezed(name: str) -> str:
    return plain(name).replace("_", "")


@lru_cache(maxsize=64)
def _by_name(columns: tuple[str, ...]) -> dict[str, str]:
    # Gorilla writes "Spreadsheet: story" for the researcher's column story.
    short = {squeezed(column).removeprefix("spreadsheet"): column for column in reversed(columns)}
    return short | {squeezed(column): column for column in reversed(columns)}


def make_source(path: Path, cells: pd.DataFrame, format: str, layout: str = "wide") -> Source:
    """A source with the roles that its column names make plain."""
    source = Source(path, cells, format=format, layout=layout)
    for role, aliases in FACTS.items():
        # In a survey, a column called "language" is more likely to be a question.
        if layout == "long" or role not in ("language", "preview", "consented"):
            source.assign(role, role, *aliases.split())
    if layout == "trials" and source.roles.get("seconds") == source.find("duration"):
        source.roles.pop("seconds", None)  # that of a trial, not of the sitting
    return source
