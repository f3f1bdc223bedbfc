"""Codebooks: which cells of an export hold which ratings (format in docs/exports.md)."""

import re
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path, PurePath

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.sheets import TABLES, Sheet, each, read_sheet, spellings
from ironylab.files.text import is_litter
from ironylab.names import FACTS
from ironylab.prose import plain
from ironylab.ratings import ITEM
from ironylab.readers.source import Source
from ironylab.readers.values import Labels, blanks, is_blank, key
from ironylab.study import Scale, Study
from ironylab.survey.questionnaire import TEXT_ID, read_questionnaire, texts_by_code

COLUMNS = ["column", "where", "role", *ITEM, "expected", "labels", "language"]
RARE = ["rater", "list", "position", TEXT_ID]  # columns that a draft leaves out
KINDS = ["rating", "attention", "consent", "about", "ignore", *FACTS]
ANSWER = re.compile(r"(^|\.)(response|rating|answer|value)$|^response\.|^button_pressed$", re.I)


@dataclass(frozen=True)
class Entry:
    """One line of a codebook. A story, condition or task in {braces} is taken from that column."""

    column: str
    role: str = "rating"
    where: str = ""
    story: str = ""
    condition: str = ""
    task: str = ""
    expected: str = ""
    language: str = ""
    rater: str = ""
    position: str = ""
    text_fingerprint: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    place: str = "The header"
    list_name: str = ""

    def _refers_to(self) -> list[str]:
        names = re.findall(r"{(.+?)}", self.story + self.condition + self.task)
        return names + re.findall(r"([^;]+?)!?=[^;]*", self.where)

    def columns(self, source: Source) -> set[str]:
        """Every column of the export that this line draws on."""
        return {self.column, *filter(None, map(source.find, self._refers_to()))}

    def fits(self, source: Source) -> bool:
        return all(map(source.find, self._refers_to()))

    def texts(self, source: Source) -> pd.Series:
        """The column with its labels applied, and empty in the rows that are not meant."""
        cells = source.cells[self.column]
        if self.where:
            cells = cells.where(self.rows(source), "")
        return each(cells, Labels(self.labels).apply) if self.labels else cells

    def unanswered(self, source: Source, scale: Scale) -> pd.Series:
        cells = source.cells[self.column]
        return cells.isin(blanks(cells.unique(), scale, self.labels, source.skip_codes))

    def counts_from_zero(self, source: Source) -> pd.Series:
        """For each row, whether the column holds the tool's own record of a choice's position."""
        is_tools = re.fullmatch(r"response(\..*)?|button_pressed|Value", self.column)
        # Labels that only declare missing codes leave a tool's way of counting as it is.
        gives_points = not all(map(is_blank, self.labels.values()))
        if source.from_zero is None or not is_tools or gives_points:
            return pd.Series(False, source.cells.index)
        return source.from_zero

    def rows(self, source: Source) -> pd.Series:
        """Which rows meet `where`: tests such as a=b or a!=b, joined by semicolons."""
        chosen = pd.Series(True, source.cells.index)
        for test in filter(str.strip, self.where.split(";")):
            parts = re.fullmatch(r"(.+?)(!?=)(.*)", test.strip())
            column = parts and source.find(parts[1])
            if not parts or not column:
                raise StudyError(
                    f"{self.place}, column where: {source.path.name} has no column for "
                    f"'{test.strip()}'."
                )
            equal = each(source.cells[column], key) == key(parts[3].strip())
            chosen &= equal if parts[2] == "=" else ~equal
        return chosen


def read_codebook(path: Path) -> list[Entry]:
    sheet = read_sheet(path, ["column"], [*COLUMNS, *RARE])
    cells = sheet.cells
    sheet.filled("column")
    if TEXT_ID not in cells and path.with_name("questionnaire.json").exists():
        texts = texts_by_code(read_questionnaire(path.parent))
        cells[TEXT_ID] = [texts.get(code, "") for code in cells["column"]]
    if "language" in cells:
        cells["language"] = sheet.languages("")
    if "role" in cells:
        cells["role"] = cells["role"].replace("", "rating")
        cells["role"] = sheet.names("role", KINDS)
    entries = []
    for row, line in cells.to_dict("index").items():
        labels = _labels(sheet, row, line.pop("labels", ""))
        if line.get("role") in ("attention", "consent") and not line.get("expected"):
            raise sheet.error(row, "expected", "give the answer that passes")
        line["list_name"] = line.pop("list", "")
        entries.append(Entry(**line, labels=labels, place=f"{path.name}, row {row}"))
    return entries


def _labels(sheet: Sheet, row: int, written: str) -> dict[str, str]:
    labels = {}
    meant: dict[str, str] = {}  # the same, under any spelling
    for pair in filter(str.strip, written.split("|")):
        label, _, value = map(str.strip, pair.rpartition("="))
        if not label or not value:
            raise sheet.error(row, "labels", "write them as Never=1|Sometimes=2|Always=3")
        if meant.setdefault(key(label), key(value)) != key(value):
            raise sheet.error(row, "labels", f"'{label}' has two meanings")
        labels[label] = value
    return labels


def is_codebook(path: PurePath) -> bool:
    named = "codebook" in path.stem.lower() and not is_litter(path.name)
    return named and path.suffix.lower() in TABLES


def codebook_in(folder: Path) -> Path | None:
    """The folder's codebook. Shared data often come with one of another kind, which is passed."""
    candidates = [path for path in sorted(folder.iterdir()) if is_codebook(path)]
    found = [path for path in candidates if _is_ours(path)]
    if len(found) > 1:
        raise StudyError(
            f"{found[0].name} and {found[1].name} both lie beside the data; name one with "
            "--codebook."
        )
    return found[0] if found else None


def _is_ours(path: Path) -> bool:
    try:
        columns = read_sheet(path, ["column"], COLUMNS).cells.columns
    except StudyError:
        return False
    return "role" in columns or "story" in columns


def matching(entries: list[Entry], source: Source) -> list[Entry]:
    """The entries that concern this file, each with its column's exact name.

    A code such as L01Q03_2 also matches a column whose question has it in brackets.
    """
    if not entries:
        return []
    by_name: dict[str, list[str]] = {}
    for column in source.cells:
        texts = [column, source.questions.get(column, "")]
        codes = re.findall(r"[(（](\w*\d\w*)[)）]", " ".join(texts))
        codes += re.findall(r"^(L\d+Q\d+_\d+)_1$", column)  # Qualtrics numbers our one slider
        for name in {*map(plain, texts), *map(plain, codes)} - {""}:
            by_name.setdefault(name, []).append(column)
    found = []
    for entry in entries:
        columns = by_name.get(plain(entry.column), [])
        if entry.column in source.cells:
            columns = [entry.column]
        if len(columns) > 1:
            raise StudyError(
                f"{entry.place}: '{entry.column}' fits several columns of {source.path.name}."
            )
        found += [replace(entry, column=column) for column in columns]
    return found


def of_tasks(entries: list[Entry], tasks: list[str], design: Study) -> list[Entry]:
    """One codebook serves a study and its validation. A check belongs to the ratings around it."""
    known = {"", *spellings(tasks, design.labels)}
    ours = pd.Series(index=range(len(entries)), dtype=float)
    for n, entry in enumerate(entries):
        if entry.role == "rating":
            ours[n] = float(entry.task.startswith("{") or plain(entry.task) in known)
    near = ours.ffill().ne(0) & ours.bfill().ne(0)
    kept = zip(entries, near, strict=True)
    return [entry for entry, own in kept if own or entry.role not in ("rating", "attention")]


def evident(source: Source, design: Study, stories: list[str], task: str = "") -> list[Entry]:
    """The mapping, where the column names leave no doubt. With `task`, all ratings are of it."""
    tasks = {plain(task): task} if task else spellings(list(design.tasks), design.labels)
    task = task or (design.judgement if len(design.tasks) == 1 else "")
    story, condition = source.find("story"), source.find("condition")
    if not (story and condition):
        return _from_headers(source, design, stories, tasks, task)
    item = Entry("", story=f"{{{story}}}", condition=f"{{{condition}}}")
    named = source.find("task")
    item = replace(item, task=f"{{{named}}}" if named else task)
    rating, events = source.find("rating"), source.events
    if item.task and rating:
        return [replace(item, column=rating)]
    if events:
        item = replace(item, column=events.answer, where=events.where)
        elements = [name for name in source.cells[events.element].unique() if plain(name) in tasks]
        by_element = [replace(item, task=name, where=events.of(name)) for name in elements]
        return by_element or ([item] if item.task else [])
    by_task = []
    for column in source.cells:
        stem = plain(re.sub(r"^response\.|\.(response|rating|keys)$", "", column))
        if stem in tasks:
            by_task.append(replace(item, column=column, task=tasks[stem]))
    if by_task:
        return by_task
    trials = source.cells[~source.cells[story].map(is_blank)]
    answers = [c for c in trials if ANSWER.search(c) and not trials[c].map(is_blank).all()]
    return [replace(item, column=answers[0])] if item.task and len(answers) == 1 else []


def _from_headers(
    source: Source, design: Study, stories: list[str], tasks: dict[str, str], task: str
) -> list[Entry]:
    """Columns named by story, condition and task, such as VI-01_grade_3_irony."""
    conditions = {plain(code): name for code, name in design.codes.items()}
    conditions |= spellings(list(design.conditions), design.labels)
    tasks = tasks | ({"": task} if task else {})
    if not stories:  # whatever stands before a condition and a task names a story
        endings = sorted((plain(f"{c} {t}") for c in conditions for t in tasks), key=len)
        ending = "|".join(e.replace("_", r"[\W_]+") for e in endings)
        named = (re.fullmatch(rf"(.+?)[\W_]+(?:{ending})", c, re.I) for c in source.cells)
        stories = list(dict.fromkeys(found[1] for found in named if found))
    items = {}
    for story, condition, ending in product(stories, conditions, tasks):
        items[plain(f"{story} {condition} {ending}")] = story, conditions[condition], tasks[ending]
    entries = [Entry(c, "rating", "", *items[plain(c)]) for c in source.cells if plain(c) in items]
    if not entries:
        return []
    for column, extra, ending in product(source.cells, design.unanalysed, tasks):
        if f"_{plain(column)}".endswith("_" + plain(f"{extra} {ending}")):
            entries.append(Entry(column, "ignore", condition=extra, task=tasks[ending]))
    found = {entry.column for entry in entries}
    prefixes = tuple(plain(story) + "_" for story in stories)
    for column in source.cells:
        if column not in found and plain(column).startswith(prefixes):
            raise StudyError(
                f"{source.path.name}, header row, column {column}: it names a story, but repeats "
                "a column or has no known condition and task; rename it, or give a codebook."
            )
    return entries
