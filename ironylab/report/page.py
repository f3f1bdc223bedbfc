"""The report's layout: a first screen, a short main part, and the rest folded away."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ironylab.files.notebooks import marked, record_in
from ironylab.report.results import Results
from ironylab.report.wording import Wording

type Mark = dict[str, Any]


@dataclass
class Section:
    """What the report has of one step."""

    name: str
    title: str
    question: str
    limits: str
    record: dict[str, Any]
    findings: Markup
    marks: list[Mark]
    main: list[Mark]  # the figures and tables of the main part
    more: list[Mark]  # and those that are folded away

    @property
    def comes_first(self) -> bool:
        return any(mark["rank"] == "first" for mark in self.main)


def render(
    out: Path, notebooks: Mapping[str, Any], stale: list[str], skipped: Mapping[str, str]
) -> str:
    wording = Wording(Results(out, map(record_in, notebooks.values())))
    sections = [_section(name, notebook, wording) for name, notebook in notebooks.items()]
    sections.sort(key=lambda section: not section.comes_first)

    main = [mark for section in sections for mark in section.main]
    lead = lead_figure(main)
    # With letters, since a bare "Figure 3" is the paper's.
    _number(sorted(main, key=lambda mark: mark is not lead), "R")
    _number([mark for section in sections for mark in section.more], "S")
    return wording.render(
        "report.html",
        answer=wording.passage("answer"),
        methods=wording.passage("methods"),
        lead=lead,
        sections=sections,
        stale=stale,
        skipped=skipped,
    )


def lead_figure(marks: list[Mark]) -> Mark | None:
    """The last figure ranked "first", or else the last "lead", or else the first "main"."""
    figures = [mark for mark in marks if mark["role"] == "figure"]
    for rank, place in [("first", -1), ("lead", -1), ("main", 0)]:
        ranked = [figure for figure in figures if figure["rank"] == rank]
        if ranked:
            return ranked[place]
    return None


def _section(name: str, notebook: Any, wording: Wording) -> Section:
    """A step opens with its title and question, and ends with its limits and an exercise."""
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    texts = ["".join(cell["source"]).strip() for cell in cells] or [""]
    # Someone may have put notes of their own above the title.
    titled = [text for text in texts if re.match(r"# \d+\w?\.", text)]
    opening = (titled or texts)[0]
    heading, question, *_ = [*opening.split("\n\n"), ""]
    closing = [] if texts[-1] is opening else texts[-1].split("\n\n")
    limits = [text for text in closing if not text.startswith(("#", "**Try"))]

    record, marks = record_in(notebook), marked(notebook)
    exhibits = [mark for mark in marks if mark["role"] in ("figure", "table")]
    return Section(
        name,
        title=re.sub(r"^#+ *(\d+\w?\. *)?", "", _plain(heading).split("\n")[0]) or name,
        question=_plain(question),
        limits=_plain(limits[0]) if limits else "",
        record=record,
        findings=wording.findings(Path(file).stem for file in record["outputs"]),
        marks=marks,
        main=[mark for mark in exhibits if mark["rank"] != "more"],
        more=[mark for mark in exhibits if mark["rank"] == "more"],
    )


def _plain(markdown: str) -> str:
    unlinked = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", markdown)
    return re.sub(r"[*`]", "", unlinked)


def _number(marks: list[Mark], letter: str) -> None:
    counters = {"figure": itertools.count(1), "table": itertools.count(1)}
    for mark in marks:
        role = mark["role"]
        mark["label"] = f"{role.title()} {letter}{next(counters[role])}"
