"""Trials in JSON, however they are wrapped: a file, a line or a record for each sitting."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.workbooks import refuse_many_cells

type Record = dict[str, Any]

LISTS = ["trials", "data", "results", "trialdata", "trial_data"]
START = re.compile(r"[^\s,]")  # of the next value


def documents(path: Path, text: str) -> list[Any]:
    """One JSON value, or several one after another, as JATOS writes them."""
    found, start, decoder = [], START.search(text), json.JSONDecoder()
    try:
        while start:
            value, end = decoder.raw_decode(text, start.start())
            found.append(value)
            start = START.search(text, end)
    except (ValueError, RecursionError) as error:
        raise StudyError(f"{path.name} is not valid JSON: {error}.") from None
    return found


def sittings(items: list[Any]) -> Iterator[list[Record]]:
    """Each sitting's trials, with whatever their wrapping says of the person."""
    loose = []
    for item in items:
        field = _holder(item) if isinstance(item, dict) else None
        if isinstance(item, list):
            yield from sittings(item)
        elif field:
            about = {k: v for k, v in item.items() if k != field and not isinstance(v, dict | list)}
            for trials in sittings([_parsed(item[field])]):
                yield [about | trial for trial in trials]
        elif isinstance(item, dict) and item and all(map(_is_sitting, item.values())):
            for name, own in item.items():  # a database keeps each under its key
                for trials in sittings([own]):
                    yield [{"run_id": name} | trial for trial in trials]
        elif isinstance(item, dict) and item:
            loose.append(item)
    if loose:
        yield loose


def _holder(record: Record) -> str | None:
    """The field that holds a list of trials, perhaps as text."""
    if "trial_type" in record and "trial_index" in record:
        return None  # a trial's own lists are mouse paths and the like
    for name, value in record.items():
        if _is_trials(value, name) and not (len(record) > 1 and _all_trials(record)):
            return name
    return None


def _all_trials(record: Record) -> bool:
    return all(_is_trials(value) for value in record.values())


def _is_sitting(value: Any) -> bool:
    return _is_trials(value) or (isinstance(value, dict) and bool(_holder(value)))


def _is_trials(value: Any, name: str = "") -> bool:
    value = _parsed(value)
    if not (isinstance(value, list) and value and all(isinstance(t, dict) for t in value)):
        return False
    return name.lower() in LISTS or any("trial_type" in trial for trial in value)


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("[") else value
    except ValueError:
        return value


def holds_trials(cells: pd.DataFrame) -> bool:
    """Whether a table has a row a person, with all of jsPsych's data in one cell."""
    return any(map(_is_trials, cells.head(20).to_numpy().flat))


def frame(path: Path, rows: dict[int, Record]) -> pd.DataFrame:
    refuse_many_cells(path, len(rows), len({name for row in rows.values() for name in row}))
    texts = [{name: _text(value) for name, value in row.items()} for row in rows.values()]
    return pd.DataFrame(texts, index=list(rows), dtype=str).fillna("")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    return "" if value is None else json.dumps(value)
