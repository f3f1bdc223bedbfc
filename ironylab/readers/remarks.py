"""What the user should hear about files that were read: what was not used, and what looks wrong."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ironylab.files.text import encoding_note
from ironylab.prose import count, listing, plain
from ironylab.readers.codebook import of_tasks
from ironylab.readers.mapping import Table
from ironylab.readers.submissions import Export
from ironylab.study import Study


def _places(places: Sequence[str]) -> str:
    shown = "; ".join(places[:8])
    return f"{shown}; {len(places) - 8} more" if len(places) > 8 else shown


def on_files(
    read: list[Table], unread: list[Table], empty: list[str], others: list[Path]
) -> Iterator[str]:
    if others:
        yield f"Not read: {count(len(others), 'file')} of another kind in the folder."
    if empty:
        yield f"Empty, so passed over: {_places(empty)}."
    if unread:
        places = []
        for table in unread:
            title = table.source.path.name.partition(", sheet ")[2]
            places.append(f"{table.place} ({title})" if title else table.place)
        yield f"Not read, since no column is known to hold ratings: {_places(places)}."
    unrated = [table.place for table in read if table.unrated]
    if unrated:
        yield f"No ratings were found in {_places(unrated)}."
    sheets = [table.place for table in read if "sheet" in table.source.part and not table.unrated]
    if len(sheets) > 1:
        yield f"Ratings were read from {len(sheets)} sheets: {_places(sheets)}."
    nameless = [t.place for t in read if t.source.unclear and t.source.layout == "wide"]
    if nameless:
        yield (
            f"No column names the person in {_places(nameless)}, so each row was taken for one; "
            "if that is wrong, give a column the role participant in the codebook."
        )


def on_encodings(tables: list[Table]) -> Iterator[str]:
    for encoding in dict.fromkeys(t.source.encoding for t in tables if t.source.encoding):
        own = [table for table in tables if table.source.encoding == encoding]
        words = " ".join(table.source.quotable_text() for table in own)
        yield encoding_note(_places([table.place for table in own]), encoding, words)


def on_columns(
    tables: list[Table], unused: list[str], design: Study, tasks: list[str]
) -> Iterator[str]:
    if unused:
        names = listing(dict.fromkeys(unused))
        yield f"These columns look like ratings but were not used: {names}."
    found = {entry.place for table in tables for entry in table.mapping}
    absent = []
    for book in {id(table.book): table.book for table in tables}.values():
        for entry in of_tasks(book, tasks, design):
            if entry.place not in found and entry.role != "ignore":
                absent.append(entry.column)
    if absent:
        yield f"The codebook names columns that no file has: {listing(dict.fromkeys(absent))}."


def on_answers(tables: list[Table], export: Export, design: Study) -> Iterator[str]:
    given = export.answers.dropna(subset="value")
    nones = sum(map(_nones, tables))
    if nones and given["value"].min() > design.scale.low:
        yield (
            f"'None' was taken for no answer {count(nones, 'time')}; if it is the lowest point, "
            f"give the label None={design.scale.low} in a codebook."
        )
    stories = pd.Series(given["story"].unique())
    alike = stories[stories.map(plain).duplicated(keep=False)]
    if len(alike):
        yield (
            "These stories differ only in case, spaces or punctuation, and were kept apart: "
            f"{listing(map(repr, sorted(alike, key=plain)), 4)}."
        )


def _nones(table: Table) -> int:
    """How often None was taken for no answer, as Python means it and a questionnaire does not."""
    if table.source.format == "PsychoPy":
        return 0
    columns = {line.column for line in table.rating_lines if "none" not in map(plain, line.labels)}
    return int(table.source.cells[list(columns)].isin(["None", "none", "NONE"]).to_numpy().sum())


def doubts(export: Export, study: Study, items: pd.DataFrame) -> Iterator[str]:
    """Signs that the files do not mean what they were taken to."""
    for column in export.splits:
        yield (
            f"The column {column} splits the people into groups, which are pooled here. To compare "
            f'them, use --group-by {column} (in Python, group_by="{column}").'
        )
    strangers = ~export.people["language"].isin(items["language"])
    if len(items) and strangers.any():
        yield (
            f"{count(strangers.sum(), 'person', 'people')} read in a language that the stories "
            "lack, going by the column language. If it means something else, rename it."
        )
    given = export.answers.dropna(subset="value")
    for (low, high), own in given.groupby(["low", "high"])["value"]:
        # Few people drag a slider to its very end.
        expected = (low + high) / 2 if high - low > 20 else high
        if len(own) >= 100 and own.max() < expected:
            yield f"No answer is above {own.max():g}; is the scale really {low:g} to {high:g}?"
    versions = given.groupby(["entry", "story"])["condition"].nunique().groupby("entry").max()
    # With fewer stories than conditions, a list has to show a story more than once.
    unavoidable = 0 < items["story"].nunique() < len(study.conditions)
    dropouts = export.people.index[export.people["finished"] == 0]
    if versions.drop(dropouts, errors="ignore").min() > 1 and not unavoidable:
        yield (
            "Every person seems to have read the same story in several conditions. If the item "
            "numbers start again in each condition, different stories are being taken for one: "
            "give each its own name, such as ironic_1 and sincere_1."
        )
