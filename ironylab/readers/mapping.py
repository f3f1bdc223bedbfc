"""Open the files, and find out which columns of each table hold which ratings."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.sheets import refuse_two_columns
from ironylab.prose import plain
from ironylab.ratings import ITEM
from ironylab.readers import values
from ironylab.readers.codebook import Entry, codebook_in, evident, matching, read_codebook
from ironylab.readers.detect import Empty, open_parts
from ironylab.readers.identities import settle
from ironylab.readers.inspect import place_name, rating_columns
from ironylab.readers.source import Source
from ironylab.study import Study
from ironylab.survey.questionnaire import WORDING

KEY_COLUMNS = ["participant", *ITEM, "rating"]


@dataclass(eq=False)
class Table:
    """A file, or a part of one, and what has been made of it."""

    place: str  # "file 2, sheet 1": a name could identify someone
    file: Path
    source: Source
    book: list[Entry]
    kept: dict[str, str] = field(default_factory=dict)  # by its name in the ratings, each column
    mapping: list[Entry] = field(default_factory=list)  # the lines that apply to this table
    ratings: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def rating_lines(self) -> list[Entry]:
        return [entry for entry in self.mapping if entry.role == "rating"]

    @property
    def unrated(self) -> bool:
        return not self.rating_lines or (self.ratings.empty and self.source.layout == "trials")

    def used_columns(self) -> set[str]:
        used = {"position", WORDING, *self.kept.values(), *self.source.roles.values()}
        events = self.source.events
        for entry in self.mapping:
            used |= entry.columns(self.source)
            # Where all answers share one column, each scale in it counts by itself.
            if events and entry.column == events.answer:
                elements = self.source.cells.loc[entry.rows(self.source), events.element]
                used.update(map(events.of, elements.unique()))
        return used

    def unused_scales(self) -> list[str]:
        found = rating_columns(self.source, self.used_columns())
        return list(map(place_name, found["column"], found["where"]))

    def participants(self) -> set[str]:
        column = self.source.roles.get("participant")
        for entry in self.mapping:
            if entry.role == "participant":
                column = entry.column
        return set(map(str.casefold, self.source.cells[column].unique())) if column else set()


def open_tables(
    files: list[Path], given: list[Path], codebook: Path | None
) -> tuple[list[Table], list[str]]:
    """The tables, and the places that hold none. One empty file is no reason to stop."""
    books = _codebooks(files, given, codebook)
    tables, empty = [], {}
    for number, file in enumerate(files, 1):
        book = books[file.parent]
        for found in open_parts(file, files, book):
            place = f"file {number}{found.part}"
            if isinstance(found, Empty):
                empty[place] = found.why
            else:
                tables.append(Table(place, file, found, book))
    if not tables:
        raise next(iter(empty.values()))
    return tables, list(empty)


def _codebooks(files: list[Path], given: list[Path], named: Path | None) -> dict[Path, list[Entry]]:
    """For each folder of data: the named codebook, or its own, or that of a given folder above."""
    books = {}
    for folder in {file.parent for file in files}:
        places = [folder, *(above for above in folder.parents if above in given)]
        books[folder] = named or next(filter(None, map(codebook_in, places)), None)
    entries = {book: read_codebook(book) if book else [] for book in set(books.values())}
    return {folder: entries[book] for folder, book in books.items()}


def name_abouts(table: Table) -> None:
    """Give each answer about the person a column by its own name, which a link may have filled."""
    source = table.source
    for line in matching([entry for entry in table.book if entry.role == "about"], source):
        given = line.texts(source)
        column = source.find(line.task) or line.task
        source.cells[column] = given.where(given != "", source.cells.get(column, ""))


def leave_factors_alone(source: Source, design: Study) -> None:
    """A column with a factor's name and levels tells nothing of the person, be it `duration`."""
    for role, column in list(source.roles.items()):
        levels = set(map(plain, design.factors.get(plain(column), [])))
        if levels and levels & set(map(plain, source.cells[column].unique())):
            source.roles.pop(role)


def as_models(table: Table) -> None:
    """Read a table as models' answers: each way of asking one is a submission of its own."""
    source = table.source
    source.format, source.layout, source.unclear = "models' ratings", "long", False
    cells = source.cells = source.cells.drop(columns="(participant)", errors="ignore")
    source.roles = {}
    source.assign("participant", "rater", "model")
    for role in ["language", "source", "repeat"]:
        source.assign(role, role)
    story = source.find("story", "item", "sentence")
    if story and not source.find("story"):
        cells["story"], source.headings["story"] = cells[story], story
    yes, no = source.find("yes_lp"), source.find("no_lp")
    if yes and no and not source.find("rating"):
        log_yes = source.parse(yes, _log, "a log-probability")
        log_no = source.parse(no, _log, "a log-probability")
        log_odds = (log_yes - log_no).astype(float)
        cells["rating"] = (1 / (1 + np.exp(-log_odds.clip(lower=-700)))).astype(str).fillna("")
    if all(map(source.find, ["condition", "rating"])) and "participant" in source.roles:
        table.book = []  # a codebook beside such a file is that of people's files
    elif "participant" not in source.roles and not matching(table.book, source):
        raise StudyError(
            f"{source.path.name} has no column rater; models' ratings need rater, story, "
            "condition, task and rating, or a codebook."
        )
    ways = pd.Series("", cells.index)
    for column in filter(None, map(source.find, ["panel", "language", "source"])):
        ways += "\n" + cells[column].str.casefold()
    source.derive("submission", ways)
    panel = source.find("panel") or "panel"
    cells[panel] = cells.get(panel, "")
    table.kept = {"panel": panel}


def _log(text: str) -> float | None:
    number = values.number(text)
    return None if number is None or number > 0 else number


def by_rater(table: Table) -> list[Table]:
    """A sheet with a column for each person becomes a table for each."""
    source = table.source
    lines = matching([entry for entry in table.book if entry.rater], source)
    shared = source.cells.drop(columns=[line.column for line in lines])
    tables = []
    for number, rater in enumerate(dict.fromkeys(line.rater for line in lines), 1):
        own = dict.fromkeys(line.column for line in lines if line.rater == rater)
        cells = shared.join(source.cells[list(own)])
        person = replace(source, cells=cells, layout="long", roles=dict(source.roles))
        person.derive("participant", rater)
        tables.append(replace(table, place=f"{table.place}, rater {number}", source=person))
    return tables or [table]


def map_columns(tables: list[Table], design: Study, stories: list[str], task: str) -> None:
    """Give each table its lines of the codebook, or else those that its column names imply."""
    fitting = set()
    for table in tables:
        table.mapping = matching(table.book, table.source)
        fitting |= {entry.place for entry in table.mapping if entry.fits(table.source)}
    for table in tables:
        source = table.source
        # Whoever left before the first story lacks its columns. A line that fits no file is a
        # mistake, and is kept so that applying it says which.
        own = [entry for entry in table.mapping if entry.place not in fitting or entry.fits(source)]
        table.mapping = [_ignored_if_filler(entry, design) for entry in own]
        named = {entry.column for entry in table.mapping if not entry.where}
        refuse_two_columns(source.path, set(source.cells) - named, KEY_COLUMNS)
        if not table.rating_lines:
            implied = evident(source, design, stories, task)
            table.mapping += [entry for entry in implied if entry.column not in named]
        table.mapping = settle(source, table.mapping)


def _ignored_if_filler(entry: Entry, design: Study) -> Entry:
    if entry.role == "rating" and plain(entry.condition) in design.unanalysed:
        return replace(entry, role="ignore")
    return entry


def passed_over(tables: list[Table], tasks: list[str]) -> list[Table]:
    """The sheets or parts not to read. A whole file that would be one of them is an error.

    A table without ratings is read if it is a dropout's, or tells more of people who did rate.
    """
    rated = [table for table in tables if not table.unrated]
    for table in tables:
        if table.rating_lines and not rated:
            name = table.source.path.name
            raise StudyError(f"{name} has no ratings: its rating columns are empty.")
    raters = set().union(*(table.participants() for table in rated))
    tools = {table.source.tool for table in rated if table.source.layout == "trials"}
    unread = []
    for table in tables:
        is_dropouts = table.source.tool in tools and table.source.layout == "trials"
        if table.unrated and not is_dropouts and raters.isdisjoint(table.participants()):
            unread.append(table)
    for table in sorted(unread, key=lambda table: -table.source.cells.size):
        if not (rated and table.source.part):
            raise _no_ratings(table, tasks)
    return unread


def _no_ratings(table: Table, tasks: list[str]) -> StudyError:
    source = table.source
    needed = [*ITEM, "rating"] if len(tasks) > 1 else ["story", "condition", "rating"]
    absent = [name for name in needed if not source.find(name)]
    lack = "does not say which column holds which rating"
    if source.layout == "long" and absent:
        lack = f"has no column {absent[0]}"
    if table.book:
        lack += ", and the codebook names none of its columns"
    return StudyError(
        f"{source.path.name} ({source.format}) {lack}. "
        "Give the codebook from `ironylab survey` with --codebook, or write one with "
        f"`ironylab inspect {table.file.name} --codebook codebook.csv` and complete it."
    )
