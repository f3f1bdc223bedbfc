"""What each row of an export says of its person and sitting."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.sheets import each, language_code
from ironylab.names import FACTS
from ironylab.prose import plain
from ironylab.readers import values
from ironylab.readers.codebook import Entry
from ironylab.readers.source import Source
from ironylab.study import Scale

FLAGS = ["finished", "attention_passed", "preview", "consented"]
FLAGS += ["withdrew", "screened_out", "rejected"]
DATE = r"\d{4}|\d[-/.]\d\d?[-/.]\d"
GENDERS = {
    "female": ["f", "woman", "女"],
    "male": ["m", "man", "男"],
    "other": ["其他", "non_binary"],
}


def of_rows(source: Source, entries: list[Entry], scale: Scale, language: str) -> pd.DataFrame:
    """A column for each fact that the file gives. Unknown values are NaN."""
    taken = {entry.column for entry in entries if entry.role not in FACTS}
    lines = {}
    for role, column in source.roles.items():
        if column not in taken or role == "participant":
            lines[role] = Entry(column)
    coded = {entry.role: entry for entry in entries if entry.role in FACTS}
    lines |= coded
    if "participant" not in lines:
        raise StudyError(
            f"{source.path.name} has no column participant; name it so, or in a codebook."
        )
    table: dict[str, Any] = {"submission": "", "repeat": "", "source": "collected"}
    table["language"] = language
    for role, line in lines.items():
        table[role] = _fact(source, role, line, language)
    if source.layout == "wide" and "participant" in coded:
        # A person may have sat twice; the tool's own identifier tells the sittings apart.
        table["submission"] = source.respondents()
    for kind, role in [("attention", "attention_passed"), ("consent", "consented")]:
        results = [_passes(source, entry, scale) for entry in entries if entry.role == kind]
        if results:
            table[role] = pd.concat([*results, table.get(role)], axis=1).min(axis=1)
    return pd.DataFrame(table, source.cells.index)


def _fact(source: Source, role: str, line: Entry, language: str) -> pd.Series:
    column, cells = line.column, line.texts(source)
    if source.skip_codes:
        cells = cells.mask(cells.isin([str(code) for code in source.skip_codes]), "")
    within = replace(source, cells=cells.to_frame())
    if role == "finished":  # which may be the date of handing in, and empty for a dropout
        filled = ~each(cells, values.is_blank)
        if cells[filled].str.contains(DATE).all() and (filled.any() or "date" in column.lower()):
            return filled.astype(float)
    if role in FLAGS:
        expected = "true or false (a codebook can give the column another role)"
        return within.parse(column, values.flag, expected).astype(float)
    if role == "seconds":
        parse = values.number if column == "(seconds)" else values.seconds
        return within.parse(column, parse, "a plain number of seconds").astype(float)
    if role == "participant":
        return each(within.filled(column), values.identifier)
    if role == "submission":
        return cells
    if role == "repeat":
        return each(cells, values.key)
    if role == "age":  # which is only described, so "prefer not to say" need not stop a run
        return each(cells, lambda text: values.number(text.removesuffix("岁"))).astype(float)
    meanings: dict[str, Callable[[str], Any]] = {
        "language": lambda text: language_code(text, language),
        # Simulated data stay simulated when they are handed back in.
        "source": lambda text: "simulated" if plain(text) == "simulated" else "collected",
        "gender": _gender,
        "account": lambda text: text if _is_account(text, column) else None,
        "list": lambda text: None if values.is_blank(text) else text,
    }
    return each(cells, meanings[role]).astype(object)


def _is_account(text: str, column: str) -> bool:
    """A placeholder, in whatever language, would make everyone one person."""
    if "mail" in column.lower() and "@" not in text:
        return False
    return not (values.is_blank(text) or values.UNFILLED.search(text))


def _gender(text: str) -> str | None:
    """One of a few categories: free text could identify its writer."""
    if values.is_blank(text):
        return None
    for name, others in GENDERS.items():
        if plain(text) in (name, *others):
            return name
    return f"code {text}" if re.fullmatch(r"\d", text) else "another answer"


def _passes(source: Source, entry: Entry, scale: Scale) -> pd.Series:
    """1 or 0 where the check was answered, and NaN where it was not."""
    cells = source.cells[entry.column]
    point = values.points([*cells.unique(), entry.expected], scale, entry.labels)
    # A check's right answer is a point of the scale; that to consent is what the file holds.
    shift = entry.counts_from_zero(source) * (scale.low if entry.role == "attention" else 0)
    same = cells.map(point).astype(float) + shift == point.get(entry.expected)
    same |= (cells.map(values.key) == values.key(entry.expected)) & (shift == 0)
    answered = same | ~entry.unanswered(source, scale)
    return same.astype(float).where(entry.rows(source) & answered)
