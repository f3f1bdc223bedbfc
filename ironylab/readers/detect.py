"""Which tool wrote a file?"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

import pandas as pd

from ironylab.errors import StudyError
from ironylab.files import workbooks
from ironylab.files.project import locate
from ironylab.files.sheets import NUMERAL, TABLES, NoData, Page, find_table, open_pages
from ironylab.files.text import is_litter, read_bytes, refuse_oversize
from ironylab.prose import plain
from ironylab.readers import experiments, nested, surveys
from ironylab.readers.codebook import Entry, is_codebook
from ironylab.readers.source import Source, squeezed

ARCHIVES = {".zip", ".jrzip"}
SUFFIXES = TABLES | ARCHIVES | {".txt", ".sav", ".json", ".jsonl", ".ndjson", ""}

type Reader = Callable[[Path, pd.DataFrame], Source]


def _reader_for(header: Iterable[str]) -> Reader | None:
    """The reader of the tool that writes such a header."""
    names = list(map(squeezed, header))
    has = set(names).issuperset
    if has({"trialtype", "trialindex"}):
        return experiments.jspsych
    if has({"expname"}) or any(name.endswith("thisrepn") for name in names):
        return experiments.psychopy
    if has({"participantprivateid"}) or has({"participantpublicid", "eventindex"}):
        return experiments.gorilla
    if has({"submissionid"}) and set(names) & {"experimentid", "experimentstarttime"}:
        return experiments.magpie
    if has({"story", "condition", "rating"}):
        return surveys.table
    if has({"id", "submitdate", "lastpage"}) or has({"responseid", "datesubmitted", "lastpage"}):
        return surveys.limesurvey
    if has({"id", "starttime", "completiontime"}):
        return surveys.microsoft_forms
    if names[:3] == ["v1", "v2", "v3"] and not has({"participant"}) and len(names) > 10:
        return surveys.qualtrics
    if names[0] == "respondentid" and has({"collectorid"}):
        return surveys.surveymonkey
    if has({"responseid"}) or has({"startdate", "enddate"}):
        return surveys.qualtrics
    if has({"case", "questnnr"}) or has({"case", "started", "lastdata"}):
        return surveys.sosci
    if has({"作答id"}):
        return surveys.credamo
    if has({"序号"}):
        return surveys.wenjuanxing
    if has({"participantid", "status"}) and set(names) & {"submissionid", "sessionid"}:
        return surveys.prolific
    if names[0] in map(squeezed, surveys.TIMESTAMPS):
        return surveys.google_forms
    return None


def _is_header(row: list[str], coded: set[str]) -> bool:
    """Whether a row is a tool's header, or has a plain table's names, or those of the codebook."""
    names = set(map(plain, row))
    is_plain = "participant" in names or {"model", "condition"} <= names
    is_plain |= squeezed(row[0]) == "respondentid"
    return bool(_reader_for(row) or names & coded) or (len(row) > 2 and is_plain)


class Empty(NamedTuple):
    """A file, or a part of one, that holds no table."""

    part: str
    why: NoData


def open_parts(
    path: Path, beside: Iterable[Path] = (), book: Iterable[Entry] = ()
) -> Iterator[Source | Empty]:
    """Every table in a file: one, or one a sheet, or those of each file in an archive.

    An archive's files that lie unpacked `beside` it are left to be read there.
    """
    rated = {entry.column for entry in book if entry.role == "rating"}
    coded = {plain(column) for column in rated if not NUMERAL.fullmatch(column)} - {""}
    data = read_bytes(path)
    if not data.startswith(workbooks.ZIP) or workbooks.is_workbook(path, data):
        yield from _tables(path, data, coded)
        return
    unpacked = {(file.name, file.stat().st_size) for file in beside if file.exists()}
    with workbooks.unzipped(path, data) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and _is_data(m.filename)]
        members = [m for m in members if PurePath(m.filename).suffix.lower() not in ARCHIVES]
        if not members:
            yield Empty("", NoData(f"{path.name} holds no CSV, workbook, JSON or SPSS file."))
        for number, member in enumerate(sorted(members, key=lambda m: m.filename), 1):
            inside = Path(f"{path}/{member.filename}")
            if (inside.name, member.file_size) not in unpacked:
                yield from _tables(inside, archive.read(member), coded, f", part {number}")


def _tables(path: Path, data: bytes, coded: set[str], within: str = "") -> Iterator[Source | Empty]:
    is_spss = data[:4] in (b"$FL2", b"$FL3")
    for page in [Page(path)] if is_spss else open_pages(path, data):
        try:
            source = _spss(path, data) if is_spss else _recognised(page, coded)
            if source.cells.empty:
                raise NoData(f"{source.path.name} has a header but no rows.")
        except NoData as why:
            yield Empty(within + page.part, why)
        else:
            source.part, source.encoding = within + page.part, page.encoding
            yield source


def _recognised(page: Page, coded: set[str]) -> Source:
    path, start = page.path, page.text.lstrip()[:10_000]
    if start.startswith('{"format"') and path.exists():
        return experiments.collected(path)
    if re.match(r"\[\s*[\[{\]]|\{", start) or (start and path.suffix.lower() == ".json"):
        return experiments.jspsych_json(path, page.text)
    top = start or "\n".join(row[0] for row in page.rows[:100])
    if re.search(r'^"?# Columns below this comment', top, re.M):
        return experiments.pcibex(path, page.text or "\n".join(map("\t".join, page.rows)))
    cells = find_table(page, lambda row: _is_header(row, coded))
    if surveys.import_id_rows(cells):
        return surveys.qualtrics(path, cells)
    if surveys.has_subheadings(cells):
        return surveys.surveymonkey(path, cells)
    unknown = experiments.jspsych_in_cells if nested.holds_trials(cells) else surveys.table
    return (_reader_for(cells.columns) or unknown)(path, cells)


def _spss(path: Path, saved: bytes) -> Source:
    import pyreadstat

    try:
        data, about = pyreadstat.read_sav(io.BytesIO(saved))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise StudyError(f"{path.name} is not a readable SPSS file: {error}.") from None
    for column, labels in about.variable_value_labels.items():
        if plain(column) in ("story", "condition", "task", "gender", "sex"):
            data[column] = data[column].astype(object).replace(labels)
    cells = data.astype(object).fillna("").map(lambda cell: str(cell).strip().removesuffix(".0"))
    cells = cells.astype(str).set_axis(range(1, len(cells) + 1))
    source = (_reader_for(cells.columns) or surveys.table)(path, cells)
    source.questions = {name: text for name, text in about.column_names_to_labels.items() if text}
    source.format = f"SPSS, holding {source.format.replace('plain', 'a plain')}"
    return source


def _is_data(name: str | PurePath) -> bool:
    """Whether a file may hold answers, by its name within a folder or an archive."""
    path = PurePath(name)
    hidden = any(map(is_litter, path.parts))
    about = path.stem.lower().startswith(("readme", "license")) or path.name == "metadata.json"
    return path.suffix.lower() in SUFFIXES and not (hidden or about or is_codebook(path))


def gather(paths: Iterable[str | Path]) -> tuple[list[Path], list[Path]]:
    """The data files among these files and folders, and the other files in the folders.

    Nothing is opened, so a file that is too large is refused at once.
    """
    files, others = [], []
    for path in map(locate, paths):
        if not path.is_dir():
            files.append(path)
            continue
        inside = [p for p in sorted(path.rglob("*")) if p.is_file()]
        inside = [p for p in inside if not any(map(is_litter, p.relative_to(path).parts))]
        data = [p for p in inside if _is_data(p.relative_to(path))]
        if not data:
            raise StudyError(f"The folder {path.name} holds no CSV, workbook, JSON or SPSS file.")
        files += data
        others += [p for p in inside if p not in data and not is_codebook(p)]
    for file in files:
        refuse_oversize(file)
    return list(dict.fromkeys(file.resolve() for file in files)), others
