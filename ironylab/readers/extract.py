"""Apply a codebook to one export: a row for each rating."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.sheets import each, spellings
from ironylab.prose import plain
from ironylab.ratings import ITEM
from ironylab.readers import values
from ironylab.readers.codebook import Entry
from ironylab.readers.source import Source
from ironylab.study import Scale, Study

STATED = ["language", "list", "position"]  # by a codebook, for each of its lines
PROBABILITY = Scale(low=0, high=1)

# One line's cells, by column. These are arrays, as a frame for each of 700 lines takes seconds.
type Cells = dict[str, np.ndarray]


def ratings(
    source: Source,
    entries: list[Entry],
    design: Study,
    names: dict[str, list[str]],
    of_models: bool = False,
) -> pd.DataFrame:
    """Columns row, column, story, condition, task, raw, value, low, high, and those of `STATED`.

    `names` lists the stories, conditions and tasks allowed; an empty list allows anything.
    """
    parts = []
    for entry in entries:
        _refuse_unknown_points(entry, design.scale_of(entry.task))
        rows = _rated_rows(source, entry, design)
        cells = _cells(source, entry, rows, design)
        for part in ITEM:
            cells[part] = _names(source, entry, rows, part, names[part], design)
        parts.append(cells)
    if source.layout == "wide":
        parts = _without_unseen(parts, entries)
    cells_read = _joined(parts)
    table = _on_scales(cells_read, design)
    if of_models:
        table = _likelier(source, table, _on_scales(cells_read, design, PROBABILITY))
    _refuse_off_scale(source, table[~table["fits"]])
    _refuse_two_meanings(source, table[~table["blank"]])
    position = source.find("position")
    if position:
        table["position"] = table["row"].map(source.cells[position])
    table["position"] = each(table["position"], values.number).astype(float)
    columns = ["row", "column", *ITEM, "raw", "value", "low", "high", *STATED]
    return table[columns].sort_values("row", kind="stable")


def unanalysed(
    source: Source, entries: list[Entry], design: Study, tasks: list[str], file: str
) -> list[pd.DataFrame]:
    """The answers to fillers and practice, as far as they lie on the scale of one of these tasks.

    They only show whether someone's answers vary, which marks of right and wrong do not.
    """
    known = spellings([task for task in tasks if not design.scale_of(task).scored], design.labels)
    parts = []
    for entry in entries:
        if entry.role == "rating" or plain(entry.condition) in design.unanalysed:
            rows = _is_unanalysed(source, entry, design)
            if rows.any():
                rows = rows & entry.rows(source).to_numpy()
                column = _column_in(source, entry, "task")
                task = entry.task or (tasks[0] if len(tasks) == 1 else "")
                given = source.cells[column] if column else pd.Series(task, source.cells.index)
                named = each(given[rows], lambda text: known.get(plain(text), ""))
                parts.append(_cells(source, entry, rows, design) | {"task": named.to_numpy()})
    if not parts:
        return []
    table = _on_scales(_joined(parts), design).query("fits and not blank and task != ''")
    return [table[["row", "task", "value", "low", "high"]].assign(file=file)]


def _is_unanalysed(source: Source, entry: Entry, design: Study) -> np.ndarray:
    column = _column_in(source, entry, "condition")
    if not column:
        return np.full(len(source.cells), plain(entry.condition) in design.unanalysed)
    found = each(source.cells[column], lambda text: plain(text) in design.unanalysed)
    return found.to_numpy(bool)


def _rated_rows(source: Source, entry: Entry, design: Study) -> np.ndarray:
    """The rows in which this line's column is a rating, or a gap where one should be."""
    rows = entry.rows(source).to_numpy() & ~_is_unanalysed(source, entry, design)
    named = list(filter(None, (_column_in(source, entry, part) for part in ITEM[:2])))
    if source.layout != "trials" and not named:
        return rows
    empty = entry.unanswered(source, design.scale_of(entry.task)).to_numpy()
    # Instructions and other events name no item; nor does a person who left before any.
    nameless = np.full(len(rows), bool(named))
    for column in named:
        nameless &= each(source.cells[column], values.is_blank).to_numpy(bool)
    if source.layout == "trials":  # a trial has several events, most of them without an answer
        return rows & ~nameless & ~empty
    return rows & ~(nameless & empty)


def _cells(source: Source, entry: Entry, rows: np.ndarray, design: Study) -> Cells:
    whole = {
        "row": source.cells.index,
        "raw": source.cells[entry.column],
        "blank": entry.unanswered(source, design.scale_of(entry.task)),
        "from_zero": entry.counts_from_zero(source),
    }
    fixed = {"column": entry.column, "labels": json.dumps(entry.labels)}
    fixed |= {"language": entry.language, "list": entry.list_name, "position": entry.position}
    cells = {name: column.to_numpy()[rows] for name, column in whole.items()}
    return cells | {name: np.full(rows.sum(), text, object) for name, text in fixed.items()}


def _column_in(source: Source, entry: Entry, part: str) -> str | None:
    """The column that a line names in braces, as its story, condition or task."""
    text = getattr(entry, part)
    if not (text.startswith("{") and text.endswith("}")):
        return None
    column = source.find(text[1:-1])
    if not column:
        raise StudyError(
            f"{entry.place}, column {part}: {source.path.name} has no column {text[1:-1]}."
        )
    return column


def _names(
    source: Source, entry: Entry, rows: np.ndarray, part: str, known: list[str], design: Study
) -> np.ndarray:
    """The story, condition or task of each of these rows, as the design spells it."""
    codes = design.codes if part == "condition" else {}
    column = _column_in(source, entry, part)
    if column:
        texts = source.cells[column][rows]
        within = replace(source, cells=(texts.replace(codes) if codes else texts).to_frame())
        given = within.names(column, known, design.labels) if known else within.filled(column)
        return given.to_numpy()
    text = getattr(entry, part) or (known[0] if len(known) == 1 else "")
    if not text:
        raise StudyError(f"{entry.place}, column {part}: fill it in, or set the role to ignore.")
    name = codes.get(text, text)
    if known and name not in known:
        name = spellings(known, design.labels).get(plain(name))
    if not name:
        raise StudyError(
            f"{entry.place}, column {part}: '{text}' is not one of {', '.join(known)}."
        )
    return np.full(rows.sum(), name, object)


def _without_unseen(parts: list[Cells], entries: list[Entry]) -> list[Cells]:
    """In a row a person, an item with every cell empty belongs to another list."""
    items = [(plain(entry.story), plain(entry.condition)) for entry in entries]
    seen: dict[tuple[str, str], list[int]] = {item: [] for item in items}
    for item, part in zip(items, parts, strict=True):
        seen[item].extend(part["row"][~part["blank"]])
    shown = []
    for item, part in zip(items, parts, strict=True):
        rows = np.isin(part["row"], seen[item])
        shown.append({name: cells[rows] for name, cells in part.items()})
    return shown


def _joined(parts: list[Cells]) -> pd.DataFrame:
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _on_scales(cells: pd.DataFrame, design: Study, instead: Scale | None = None) -> pd.DataFrame:
    """Each cell's `value` on its task's scale, or on another one, and whether it `fits` there."""
    value, low, high = np.full((3, len(cells)), np.nan)
    slider = np.full(len(cells), False)
    raw, blank, from_zero = (cells[name].to_numpy() for name in ["raw", "blank", "from_zero"])
    # Labels are judged together, since one column seldom shows the whole of its scale.
    own_scale = cells["task"].isin([name for name, task in design.tasks.items() if task.scale])
    together = cells.groupby([cells["task"].where(own_scale, ""), "labels"])
    for (task, labels), rows in together.indices.items():
        scale = instead or design.scale_of(task)
        low[rows], high[rows], slider[rows] = scale.low, scale.high, scale.is_slider
        given = rows[~blank[rows]]
        points = values.points(pd.unique(raw[given]), scale, json.loads(labels))
        value[given] = [points.get(text, np.nan) for text in raw[given]]
        for row in given[from_zero[given]]:
            if values.number(raw[row]) is not None:
                value[row] += scale.low
    fits = blank | ((low <= value) & (value <= high) & (slider | (value % 1 == 0)))
    return cells.assign(value=value, low=low, high=high, slider=slider, fits=fits)


def _likelier(source: Source, points: pd.DataFrame, probabilities: pd.DataFrame) -> pd.DataFrame:
    """A model's answers as points of the scale or as probabilities, whichever more of them are."""
    if points["fits"].sum() > probabilities["fits"].sum():
        return points
    given = points[~points["blank"]]
    either = points["fits"].all() and given["value"].isin([0, 1]).all()
    if either and (values.rescaled(given) != given["value"]).any():
        raise StudyError(
            f"Every rating in {source.path.name} is 0 or 1, which could be a probability or a "
            "point of the design's scale; write them as percentages, such as 100%."
        )
    return probabilities


def _refuse_two_meanings(source: Source, table: pd.DataFrame) -> None:
    twice = table[table.duplicated(["row", "column"], keep=False)]
    items = twice.drop_duplicates(["row", "column", *ITEM])
    ambiguous = items.loc[items.duplicated(["row", "column"]), "column"]
    if len(ambiguous):
        column = ambiguous.iloc[0]
        raise StudyError(
            f"{column} is ambiguous: the codebook reads this one column of {source.path.name} as "
            f"two items. If two columns have that name, call the second {column}#2 in the codebook."
        )


def _refuse_unknown_points(entry: Entry, scale: Scale) -> None:
    for label, meaning in entry.labels.items():
        if label not in values.points([label], scale, {label: meaning}):
            raise StudyError(
                f"{entry.place}, column labels: '{meaning}' is neither a number nor NA; "
                "write them as Never=1|Always=5|-99=NA."
            )


def _refuse_off_scale(source: Source, wrong: pd.DataFrame) -> None:
    if wrong.empty:
        return
    first = wrong.loc[wrong["row"].idxmin()]
    raw, kind = first["raw"][:40], "number" if first["slider"] else "whole number"
    problem = f"'{raw}' is not a {kind} from {first['low']:g} to {first['high']:g}"
    if pd.isna(first["value"]) and first["labels"] != "{}":
        problem = f"the codebook's labels leave open what '{raw}' means; add it"
    elif pd.isna(first["value"]):
        problem += ", nor a label whose place on that scale is certain (give labels in a codebook)"
    elif first["from_zero"]:
        problem = f"{source.format} counts from 0, which puts '{raw}' off the scale"
    elif values.MISSING_CODE.fullmatch(f"{first['value']:g}"):
        problem += f"; if it means no answer, give the label {raw}=NA in a codebook"
    raise source.error(first["row"], first["column"], problem)
