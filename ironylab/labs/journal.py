"""The student's journal: a line for each try at an exercise, and for each answer that was lent."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ironylab.labs.data import MY_WORK
from ironylab.labs.steps import Step, define, names, step_of

JOURNAL = MY_WORK / "my_cells.log"
FAILED = ("wrong", "blank", "stopped")


class Entry(NamedTuple):
    step: str
    outcome: str  # right, lent or one of FAILED; empty for an own cell, and in older journals
    code: str


def record(step: Step, outcome: str, code: str = "") -> None:
    """The journal only ever grows. A folder that is read-only does not stop a lab."""
    line = json.dumps(Entry(step.name, outcome, code)._asdict())
    with suppress(OSError):
        JOURNAL.parent.mkdir(exist_ok=True)
        with JOURNAL.open("a", encoding="utf-8") as journal:
            journal.write(line + "\n")


def read(file: Path) -> list[Entry]:
    entries = []
    for line in file.read_bytes().splitlines():
        with suppress(ValueError, TypeError):  # a line that was cut short or edited
            fields = json.loads(line)
            if not isinstance(fields, str):
                entries.append(Entry(**fields))
            elif step := step_of(fields):  # older journals hold only the code
                entries.append(Entry(step.name, "", fields))
    return entries


def entries_for(step: Step) -> list[Entry]:
    entries = read(JOURNAL) if JOURNAL.exists() else []
    return [entry for entry in entries if entry.step == step.name]


def last_answer(step: Step, variables: dict[str, Any]) -> dict[str, Any]:
    """What the student's last try that runs sets. No other name in their cell comes back."""
    wanted = names(step.code)
    for entry in reversed(entries_for(step)):
        scratch = {name: value for name, value in variables.items() if name not in wanted}
        with suppress(Exception):  # whatever stopped that try
            define(entry.code, scratch)
            return {name: scratch[name] for name in wanted}
    return {}
