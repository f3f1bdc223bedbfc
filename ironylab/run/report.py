"""One self-contained page, gathered from what the executed notebooks marked for it."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from ironylab.errors import note
from ironylab.files.notebooks import is_sealed, read_json, record_in
from ironylab.files.project import PACKAGE, fingerprint, moved_note, replacing, set_aside
from ironylab.run.results import ASIDE, TABLES
from ironylab.run.steps import Step, step_number

type Notebook = dict[str, Any]

# Steps that differ in one of these are about different data.
DATA = ["study", "stimuli", "language", "model", "reference"]
SEAL = re.compile(rb"(.*)<!-- made from (\w+), as (\w+) -->\n", re.DOTALL)


def write_report(
    out: Path, steps: Mapping[str, Step], skipped: Mapping[str, str], asked: Collection[str]
) -> Path:
    """Report on the steps in `out` that belong together; `asked` are those of the latest run."""
    executed = _executed(out, [step for step in steps.values() if step.name not in skipped])
    current = _current(executed, steps, out, asked)
    stale = [file.stem for file in executed if file not in current]
    if stale:
        note(
            f"The report leaves out {', '.join(stale)}: run earlier on other data, or changed "
            "since. Their files are still in the folder; run them again before you share it."
        )
    makers = [*PACKAGE.glob("report/*.py"), *PACKAGE.glob("report/templates/*")]
    hashes = [fingerprint(file) for file in sorted([*current, *(out / TABLES).glob("*"), *makers])]
    key = _digest(json.dumps([hashes, stale, dict(skipped)], sort_keys=True).encode())
    report = out / "report.html"
    if _made_from(report) != key:
        from ironylab.report.page import render  # late: it brings pandas

        notebooks = {file.stem: notebook for file, notebook in current.items()}
        page = render(out, notebooks, stale, skipped).encode() + b"\n"
        if report.exists() and not _made_from(report):
            moved = set_aside(report, out / ASIDE / report.name)
            note(moved_note([str(moved.relative_to(out))]))
        with replacing(report) as partial:
            partial.write_bytes(page + f"<!-- made from {key}, as {_digest(page)} -->\n".encode())
    return report


def _executed(out: Path, steps: Iterable[Step]) -> dict[Path, Notebook]:
    executed = {}
    for step in steps:
        file = out / "notebooks" / step.notebook.name
        notebook = read_json(file)
        if record_in(notebook):
            executed[file] = notebook
    return executed


def current_notebooks(out: Path, steps: Mapping[str, Step]) -> dict[Path, Notebook]:
    return _current(_executed(out, steps.values()), steps, out, [])


def _current(
    executed: dict[Path, Notebook], steps: Mapping[str, Step], out: Path, asked: Collection[str]
) -> dict[Path, Notebook]:
    """The steps that are as they ran, on the tables that are there, and on the same data."""
    records = {step_number(file.name): record_in(book) for file, book in executed.items()}
    latest = [records[n] for n in asked if n in records and not steps[n].about_the_papers]
    current: dict[str, Path] = {}
    for file, book in executed.items():
        number = step_number(file.name)
        record = records[number]
        others = [] if number in asked else [*latest, *(records[n] for n in current)]
        tables = [name for name in record["inputs"] if name.startswith("data/derived/")]
        if (
            is_sealed(book)
            and all(fingerprint(out / name) == record["inputs"][name] for name in tables)
            and all(n in current or n not in records for n in steps[number].after)
            and all(_same_data(record, other) for other in others)
        ):
            current[number] = file
    return {file: executed[file] for file in current.values()}


def _same_data(one: dict[str, Any], other: dict[str, Any]) -> bool:
    def data(record: dict[str, Any]) -> dict[str, Any]:
        designs = {name: v for name, v in record["inputs"].items() if name.endswith(".yml")}
        return designs | {name: v for name, v in record["parameters"].items() if name in DATA}

    ours, theirs = data(one), data(other)
    same_design = one.get("papers", True) == other.get("papers", True)
    return same_design and all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _made_from(report: Path) -> str:
    """What its last line says, if we wrote the page and it has not changed since."""
    sealed = SEAL.fullmatch(report.read_bytes()) if report.is_file() else None
    return sealed[2].decode() if sealed and _digest(sealed[1]) == sealed[3].decode() else ""
