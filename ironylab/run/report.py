"""One self-contained page, gathered from what the executed notebooks marked for it."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ironylab.errors import note
from ironylab.files.notebooks import is_sealed, read_json, record_in
from ironylab.files.project import PACKAGE, fingerprint, replacing
from ironylab.run.results import TABLES, ResultFiles
from ironylab.run.steps import Step

type Notebook = dict[str, Any]

# Steps that differ in one of these are about different data.
DATA = ["study", "stimuli", "language", "model", "reference"]
SEAL = re.compile(rb"(.*)<!-- made from (\w+), as (\w+) -->\n", re.DOTALL)


def write_report(
    out: Path, steps: Mapping[str, Step], skipped: Mapping[str, str], asked: Collection[str]
) -> Path:
    """Report on the steps in `out` that belong together; `asked` are those of the latest run."""
    ran = {number: step for number, step in steps.items() if step.name not in skipped}
    current, stale = _executed(out, ran, asked)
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
            results = ResultFiles(out)
            results.set_aside(report)
            results.tell_user()
        with replacing(report) as partial:
            partial.write_bytes(page + f"<!-- made from {key}, as {_digest(page)} -->\n".encode())
    return report


def current_notebooks(out: Path, steps: Mapping[str, Step]) -> dict[Path, Notebook]:
    current, _ = _executed(out, steps, [])
    return current


def _executed(
    out: Path, steps: Mapping[str, Step], asked: Collection[str]
) -> tuple[dict[Path, Notebook], list[str]]:
    """The executed notebooks that are current, and the names of those that are stale.

    A current one is as it ran, on the tables that are there, and on the same data as the others.
    """
    files = {number: out / "notebooks" / step.notebook.name for number, step in steps.items()}
    notebooks = {number: read_json(file) for number, file in files.items()}
    records = {number: record_in(book) for number, book in notebooks.items() if record_in(book)}
    # The data that a step must share: those of the latest run, and of the steps kept so far.
    standard = [records[n] for n in asked if n in records and not steps[n].about_the_papers]
    current = {}
    stale: dict[str, str] = {}
    for number, record in records.items():
        tables = [name for name in record["inputs"] if name.startswith("data/derived/")]
        if (
            is_sealed(notebooks[number])
            and all(fingerprint(out / name) == record["inputs"][name] for name in tables)
            and stale.keys().isdisjoint(steps[number].after)
            and (number in asked or all(_same_data(record, other) for other in standard))
        ):
            current[files[number]] = notebooks[number]
            standard.append(record)
        else:
            stale[number] = steps[number].name
    return current, list(stale.values())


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
