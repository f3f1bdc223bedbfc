"""One self-contained page, gathered from what the executed notebooks marked for it."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ironylab.errors import note
from ironylab.project import PACKAGE, RECORDS, moved_note, replacing, set_aside
from ironylab.run import keeping, provenance
from ironylab.run.steps import ABOUT_THE_PAPERS, NEEDS, find
from ironylab.trace import fingerprint

type Notebook = dict[str, Any]

# Steps that differ in one of these are about different data.
DATA = ["study", "stimuli", "language", "model", "reference"]
MAKERS = ["run/report.py", "run/page.py", "templates/report.html"]
SEAL = re.compile(rb"(.*)<!-- made from (\w+), as (\w+) -->\n", re.DOTALL)
FIRST_RELEASE = b"<p>Results of a run of ironylab, which follows"


def write_report(out: Path, skipped: Mapping[str, str] = {}, asked: Collection[str] = ()) -> Path:
    """Report on the steps in `out` that belong together; `asked` are those of the latest run."""
    executed = {file: book for file, book in _executed(out).items() if file.stem not in skipped}
    current = _current(executed, out, asked)
    if stale := [file.stem for file in executed if file not in current]:
        note(
            f"The report leaves out {', '.join(stale)}: run earlier on other data, or changed "
            "since. Their files are still in the folder; run them again before you share it."
        )
    ratings = [out / f"data/derived/{kind}_ratings.csv" for kind in ("human", "model")]
    hashes = [fingerprint(file) for file in [*current, *ratings, *map(PACKAGE.joinpath, MAKERS)]]
    order = _digest(json.dumps([hashes, stale, dict(skipped)], sort_keys=True).encode())
    report = out / "report.html"
    if _made_from(report) != order:
        from ironylab.run.page import render

        steps = {file.stem: executed[file] for file in current}
        page = render(out, steps, stale, skipped).encode() + b"\n"
        _make_way(report)
        with replacing(report) as partial:
            partial.write_bytes(page + f"<!-- made from {order}, as {_digest(page)} -->\n".encode())
    return report


def _executed(out: Path) -> dict[Path, Notebook]:
    files = filter(None, (find(step, out / "notebooks") for step in NEEDS))
    notebooks = {file: keeping.read_json(file) for file in files}
    return {file: book for file, book in notebooks.items() if keeping.record_in(book)}


def _current(executed: dict[Path, Notebook], out: Path, asked: Collection[str]) -> list[Path]:
    """The steps that are as they ran, on the tables that are there, and on the same data."""
    records = {file.name[:2]: keeping.record_in(book) for file, book in executed.items()}
    latest = [records[n] for n in asked if n in records and n not in ABOUT_THE_PAPERS]
    current: dict[str, Path] = {}
    for file, book in executed.items():
        record = records[number := file.name[:2]]
        others = [] if number in asked else [*latest, *(records[n] for n in current)]
        if (
            ("seal" not in record or keeping.is_sealed(book))
            and provenance.is_current(record["inputs"], out)
            and all(n in current or n not in records for n in NEEDS[number])
            and all(_same_data(record, other) for other in others)
        ):
            current[number] = file
    return list(current.values())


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


def _make_way(report: Path) -> None:
    if not report.exists() or _made_from(report):
        return
    out = report.parent
    if report.is_file() and FIRST_RELEASE in report.read_bytes():  # which we cannot check
        kept = set_aside(report, out / RECORDS / "earlier-report.html")
        note(f"The report has a new layout; the earlier one is in {kept.relative_to(out)}.")
    else:
        kept = set_aside(report, out / keeping.ASIDE / report.name)
        note(moved_note([str(kept.relative_to(out))]))
