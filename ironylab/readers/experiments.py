"""Formats with a row for each event: jsPsych, PsychoPy, PCIbex, Gorilla, magpie and our own log."""

import csv
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files.sheets import NoData
from ironylab.prose import plain
from ironylab.readers import nested
from ironylab.readers.identities import name_by, name_sittings
from ironylab.readers.source import JATOS, Events, Source, make_source
from ironylab.readers.values import milliseconds
from ironylab.survey.questionnaire import TEXT_ID, WORDING
from ironylab.survey.store import read_sittings, wording_of_each

COLLECTED = ["account", "list", "language", "finished", "consented", "attention_passed"]
COLLECTED += ["seconds", "age", "gender"]


def jspsych_json(path: Path, text: str) -> Source:
    documents = nested.documents(path, text)
    return _unwrapped(path, documents, "JSON lines" if len(documents) > 1 else "JSON")


def jspsych_in_cells(path: Path, cells: pd.DataFrame) -> Source:
    return _unwrapped(path, cells.to_dict("records"), "a row a person")


def _unwrapped(path: Path, items: list[Any], saved_as: str) -> Source:
    """A row's number is that of its trial, counted through the file."""
    trials = [(n, t) for n, sitting in enumerate(nested.sittings(items)) for t in sitting]
    if not trials:
        raise NoData(f"{path.name} is JSON, but holds no trials.")
    cells = nested.frame(path, {row: trial for row, (_, trial) in enumerate(trials, 1)})
    new = pd.Series([run for run, _ in trials], cells.index).diff().ne(0)
    if "trial_index" in cells:  # a sitting may have been sent trial by trial
        new &= pd.to_numeric(cells["trial_index"], errors="coerce").diff().ne(1)
    return jspsych(path, cells, saved_as, new.cumsum().astype(str))


def jspsych(
    path: Path, cells: pd.DataFrame, saved_as: str = "CSV", runs: pd.Series | None = None
) -> Source:
    # A page of several questions answers with an object; each field becomes a column.
    for column in cells.columns.intersection(["response", "responses"]):
        objects = cells[column].map(_object).dropna()
        fields = nested.frame(path, objects.to_dict()).add_prefix("response.")
        cells = cells.assign(**{column: cells[column].mask(cells.index.isin(objects.index), "")})
        cells = cells.join(fields).fillna("")
    source = make_source(path, cells, f"jsPsych ({saved_as})", "trials")
    source.runs = runs
    told = {"participant", "account"} & source.roles.keys() or source.find("trial_index", "run_id")
    apart = JATOS in path.as_posix() or (runs is not None and runs.nunique() > 1)
    source.unclear = not (told or apart)
    source.machinery = {"rt", "trial_index", "time_elapsed", "internal_node_id", "run_id"}
    if "trial_type" in cells:
        # These plugins record the position of the choice, counting from 0.
        source.from_zero = cells["trial_type"].str.contains("survey-likert|button-response")
    return name_sittings(source)


def _object(text: str) -> dict[str, Any] | None:
    try:
        return json.loads(text) if text.startswith("{") else None
    except ValueError:
        return None


def psychopy(path: Path, cells: pd.DataFrame) -> Source:
    source = name_sittings(make_source(path, cells, "PsychoPy", "trials"))
    own = r"(^|\.)(this\w+|rt|corr|started|stopped|ran|order|duration)$|^(session|frameRate|date)$"
    source.machinery = set(cells.filter(regex=own))
    return source


def magpie(path: Path, cells: pd.DataFrame) -> Source:
    source = make_source(path, cells, "magpie", "trials")
    source.runs = cells[source.roles["submission"]]
    source.roles.setdefault("participant", source.roles["submission"])
    own = (
        r"^(experiment_|prolific_|trial_?(n|type)|(start|end|response)_?(time|date)|timespent|rt$)"
    )
    source.machinery = source.named_like(own)
    column = source.find("experiment_duration")
    if column:
        source.derive("seconds", cells[column].map(milliseconds))
    return source


def gorilla(path: Path, cells: pd.DataFrame) -> Source:
    """A task or a long questionnaire has a row an event; a short questionnaire, a row a person."""
    cells = cells[~cells.eq("END OF FILE").any(axis=1)].copy()
    source = make_source(path, cells, "Gorilla")
    own = r"^(event|utc|local|experiment|tree|repeat|schedule|participant|room|task|screen|zone"
    own += r"|object|component|page|reaction|response|absolute|trial|spreadsheet_(name|row))_"
    source.machinery = source.named_like(own)
    source.assign("account", "Participant Public ID")
    person = source.find("Participant Private ID", "Participant Public ID")
    status, answer, kind = map(source.find, ["Participant Status", "Response", "Response Type"])
    if status:
        source.derive("finished", cells[status].map(plain) == "complete")
        source.derive("rejected", cells[status].map(plain).str.startswith("reject"))
    if not answer:
        name_by(source, person, None)
        return source
    source.layout, source.runs = "trials", cells[person]
    source.roles["participant"] = str(person)
    source.roles.pop("seconds", None)
    if kind:  # a slider on its way, a screen's beginning
        cells.loc[cells[kind].map(plain).isin(["action", "info", "continue"]), answer] = ""
    element = source.find("Object Name", "Zone Name", "Question Key")
    if element:
        # A questionnaire gives each choice twice: as its text, and as its place in the list.
        source.events = Events(answer, element, "Key!=quantised" if source.find("Key") else "")
    return source


def pcibex(path: Path, text: str) -> Source:
    """Comments name the columns, and rename them from some position on whenever they change."""
    names: dict[int, str] = {}
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        named = re.match(r'"?#\s*(?:Col\. )?(\d+)[.:] (.*?)\.?[,;"\s]*$', line)
        if named:
            names[int(named[1])] = named[2]
        elif names and line.strip(',;\t" ') and not re.match('"?#', line):
            own = _split(line)
            if len(own) < 7:
                raise StudyError(f"{path.name}, row {number}: too few cells for PCIbex results.")
            rows[number] = {names.get(i, f"column {i}"): unquote(c) for i, c in enumerate(own, 1)}
    if not rows or len(names) < 2:
        raise NoData(f"{path.name} looks like PCIbex results, but has no rows or column names.")
    cells = nested.frame(path, rows)
    source = make_source(path, cells, "PCIbex", "trials")
    sitting = cells.iloc[:, 0] + " " + cells.iloc[:, 1]  # the time, and a hashed IP
    source.assign("account", "PROLIFIC_PID", "ParticipantID", "participant", "ID", "subject")
    source.roles.pop("submission", None)
    source.machinery = {*list(names.values())[:7], "EventTime"} - {"Label"}
    source.derive("participant", sitting)
    source.runs = sitting
    if {"PennElementName", "Parameter", "Value"} <= set(cells):
        source.events = Events("Value", "PennElementName", "Parameter=Choice")
        cells["Value"] = cells["Value"].str.replace(r"</?[a-zA-Z][^<>]*>", "", regex=True)
        # A slider logs its position from 0, and is known by its comment: how long it was dragged.
        dragged = cells.get("Comments", cells["Parameter"]).str.fullmatch(r"\d+|slider")
        sliders = cells.loc[dragged & (cells["Parameter"] == "Choice"), "PennElementName"]
        source.from_zero = cells["PennElementName"].isin(sliders)
    if "EventTime" in cells and "seconds" not in source.roles:
        times = cells["EventTime"].map(milliseconds).astype(float).groupby(sitting)
        took = times.transform("max") - times.transform("min")
        source.derive("seconds", took.round(3))
    return source


def _split(line: str) -> list[str]:
    """PCIbex writes commas and no quoting, but a spreadsheet may have saved the file again."""
    separator = re.findall(r"[,;\t]", line + ",")[0]
    try:
        return next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        return line.split(separator)


def collected(path: Path) -> Source:
    """The log of `ironylab collect` as a long table; a row's number is that of its line."""
    rows, lines = [], []
    sittings = read_sittings(path)
    wordings = wording_of_each(sittings)
    for who, sitting in sittings.items():
        about = {name: getattr(sitting, name) for name in COLLECTED} | {"participant": who}
        about |= sitting.about | {WORDING: wordings[who]}
        if not sitting.pages:
            rows.append(about)
            lines.append(sitting.line)
        position = 0
        for page in sitting.pages.values():
            item = {"story": page["story"], "condition": page["condition"]}
            position += page.get("extra") != "practice"
            if "extra" not in page:
                item |= {"position": position, TEXT_ID: page.get(TEXT_ID, sitting.survey)}
            for task, rating in page["ratings"].items():
                rows.append(about | item | {"task": task, "rating": rating})
                lines.append(page["line"])
    if not any("position" in row for row in rows):
        raise NoData(f"{path.name} holds no answers yet.")
    cells = nested.frame(path, dict(enumerate(rows)))
    source = make_source(path, cells, "ironylab collect", "trials")
    source.assign("language", "language")
    source.assign("consented", "consented")
    source.lines = pd.Series(lines)
    return source
